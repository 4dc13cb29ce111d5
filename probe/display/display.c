#include "probe/display/display.h"

#include "ipc/clock.h"
#include "probe/display/wayland.h"
#include "probe/display/x11.h"
#include "probe/link.h"
#include "probe/lock.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* X windows are destroyed without a word to GLX, so the longest unused one makes room. */
#define TARGETS_MAX 1024

/* The layout of wl_egl_window, which is an interface between libwayland-egl and every driver. */
#define EGL_WINDOW_VERSION 3

struct egl_window {
    intptr_t version;
    int width, height;
    int offsets_and_attached_size[4];
    void *driver_private;
    void (*callbacks[2])(void);
    void *surface;
};

/* Where one surface goes. */
struct target {
    struct target *next; /* most recently used first */
    struct surface_key key;
    struct native_window native;
    uint32_t width;
    uint32_t height;
    uint32_t swap_interval;
    const char *present_mode;
    struct wayland *wayland;
    bool wayland_tried;
    uint32_t reported; /* the stream that knows all this, or 0 */
};

static struct target *targets;
static unsigned target_count;
static _Atomic bool wayland_seen;

/* Moves it to the front. */
static struct target *find_target(struct surface_key key)
{
    struct target **place = &targets;

    while (*place != NULL && memcmp(&(*place)->key, &key, sizeof key) != 0)
        place = &(*place)->next;

    struct target *const target = *place;
    if (target != NULL && target != targets) {
        *place = target->next;
        target->next = targets;
        targets = target;
    }
    return target;
}

/* Its Wayland objects are left alone: their display may be gone. */
static void remove_target(struct target **place)
{
    struct target *const target = *place;

    *place = target->next;
    target_count--;
    free(target);
}

static struct target *add_target(struct surface_key key)
{
    struct target *const target = calloc(1, sizeof *target);

    if (target == NULL)
        return NULL;
    if (target_count == TARGETS_MAX && targets != NULL) {
        struct target **last = &targets;

        while ((*last)->next != NULL)
            last = &(*last)->next;
        remove_target(last);
    }
    *target = (struct target){.next = targets, key, .swap_interval = WIRE_SWAP_INTERVAL_UNKNOWN};
    targets = target;
    target_count++;
    return target;
}

/* Runs statements on the `target` of a key, under the lock. */
#define CHANGE(key, ...)                                                                           \
    do {                                                                                           \
        const int error = errno;                                                                   \
        probe_lock();                                                                              \
        struct target *target = find_target(key);                                                  \
        if (target != NULL || ((key).handle != 0 && (target = add_target(key)) != NULL)) {         \
            __VA_ARGS__;                                                                           \
        }                                                                                          \
        probe_unlock();                                                                            \
        errno = error;                                                                             \
    } while (0)

static bool is_wayland(struct native_window native)
{
    return native.kind >= NATIVE_WAYLAND && native.display != NULL && native.window != 0;
}

static void set_window(struct target *target, struct native_window native)
{
    *target = (struct target){
        .next = target->next, target->key, native, .swap_interval = WIRE_SWAP_INTERVAL_UNKNOWN};
    if (is_wayland(native))
        wayland_seen = true;
}

void display_set_window(struct surface_key key, struct native_window native)
{
    CHANGE(key, set_window(target, native));
}

void display_default_window(struct surface_key key, struct native_window native)
{
    CHANGE(key,
           if (target->native.kind == NATIVE_NONE && target->width == 0) target->native = native);
}

static void resize(struct target *target, uint32_t width, uint32_t height)
{
    if (width != target->width || height != target->height)
        target->reported = 0;
    target->width = width;
    target->height = height;
}

void display_set_size(struct surface_key key, uint32_t width, uint32_t height)
{
    CHANGE(key, resize(target, width, height));
}

/* Some programs set it in every frame. */
static void set_swap_interval(struct target *target, uint32_t interval)
{
    if (interval != target->swap_interval)
        target->reported = 0;
    target->swap_interval = interval;
}

void display_set_swap_interval(struct surface_key key, uint32_t interval)
{
    CHANGE(key,
           set_swap_interval(target, (uint32_t)min_u64(interval, WIRE_SWAP_INTERVAL_UNKNOWN - 1)));
}

void display_set_present_mode(struct surface_key key, const char *name)
{
    CHANGE(key, target->present_mode = name, target->reported = 0);
}

static void ask_compositor(struct target *target, uint64_t now_ns)
{
    void *surface = (void *)target->native.window;

    if (target->native.kind == NATIVE_WAYLAND_EGL) {
        const struct egl_window *const window = surface;

        if (window->version != EGL_WINDOW_VERSION || window->surface == NULL)
            return;
        resize(target, (uint32_t)window->width, (uint32_t)window->height);
        surface = window->surface;
    }
    if (!target->wayland_tried) {
        target->wayland_tried = true;
        target->wayland = wayland_open(target->native.display);
        target->reported = 0;
    }
    if (target->wayland != NULL)
        wayland_before_present(target->wayland, surface, now_ns);
}

void display_before_present(struct surface_key key, uint64_t now_ns)
{
    if (wayland_seen && link_serial() != 0)
        CHANGE(key, if (is_wayland(target->native)) ask_compositor(target, now_ns));
}

void display_report(struct surface_key key, uint32_t stream, uint64_t index)
{
    struct target *const target = find_target(key);

    if (target == NULL)
        return;
    if (target->wayland != NULL)
        wayland_presented(target->wayland, stream, index);
    if (target->reported == stream)
        return;

    struct wire_display record = {
        .header = WIRE_HEADER(WIRE_DISPLAY, display, stream),
        .width = target->width,
        .height = target->height,
        .swap_interval = target->swap_interval,
        .feedback = target->wayland != NULL,
    };
    if (target->native.kind == NATIVE_XLIB || target->native.kind == NATIVE_XCB)
        x11_describe(target->native, &record);
    if (target->present_mode != NULL)
        wire_set_text(record.present_mode, sizeof record.present_mode, target->present_mode,
                      SIZE_MAX);
    if (link_put(&record.header))
        target->reported = stream;
}

void display_forget(struct surface_key key)
{
    for (struct target **place = &targets; *place != NULL;) {
        const struct target *const target = *place;

        if (target->key.display != key.display ||
            (key.handle != 0 && target->key.handle != key.handle)) {
            place = &(*place)->next;
            continue;
        }
        if (target->wayland != NULL)
            wayland_close(target->wayland);
        remove_target(place);
    }
}
