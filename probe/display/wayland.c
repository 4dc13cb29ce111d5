#include "probe/display/wayland.h"

#include "ipc/clock.h"
#include "probe/link.h"
#include "probe/modules.h"

#include <stdlib.h>
#include <string.h>

/* With so few answers due, a program that never reads can't overflow its connection with them. */
#define QUESTIONS_MAX 16

/* No display shows frames closer together, and asking costs more than the rest of the probe. */
#define QUESTION_SPACING_NS (1500 * NS_PER_US)

/* The layouts of wl_message and wl_interface, which every client has compiled into it. */
struct message {
    const char *name;
    const char *signature;
    const struct interface **types;
};

struct interface {
    const char *name;
    int version;
    int request_count;
    const struct message *requests;
    int event_count;
    const struct message *events;
};

enum {
    DISPLAY_GET_REGISTRY = 1,
    REGISTRY_BIND = 0,
    PRESENTATION_DESTROY = 0,
    PRESENTATION_FEEDBACK = 1,
};

/* Types serve only to check the objects in events, and we use none of those. */
static const struct interface *untyped[7];

static const struct interface presentation_interface = {
    "wp_presentation",
    1,
    2,
    (const struct message[]){{"destroy", "", untyped}, {"feedback", "on", untyped}},
    1,
    (const struct message[]){{"clock_id", "u", untyped}},
};

static const struct interface feedback_interface = {
    "wp_presentation_feedback",
    1,
    0,
    NULL,
    3,
    (const struct message[]){{"sync_output", "o", untyped},
                             {"presented", "uuuuuuu", untyped},
                             {"discarded", "", untyped}},
};

struct wayland {
    /* From libwayland-client, which may be unloaded between one surface and the next. */
    void *(*create_queue)(void *display);
    void (*destroy_queue)(void *queue);
    int (*dispatch_pending)(void *display, void *queue);
    void *(*create_wrapper)(void *proxy);
    void (*destroy_wrapper)(void *wrapper);
    void (*set_queue)(void *proxy, void *queue);
    void (*request)(void *proxy, uint32_t opcode, ...);
    void *(*construct)(void *proxy, uint32_t opcode, const struct interface *interface,
                       uint32_t version, ...);
    int (*listen)(void *proxy, const void *listener, void *data);
    void (*destroy)(void *proxy);

    void *display;
    void *queue;
    void *registry;
    void *presentation;
    clockid_t clock;
    uint64_t asked_ns;
    struct question *latest; /* until it learns its frame */
    struct question {
        struct wayland *wayland;
        void *proxy; /* NULL if the place is free */
        uint32_t stream;
        uint64_t index;
    } questions[QUESTIONS_MAX];
};

static void answer(struct question *question, uint64_t shown_ns, uint32_t refresh_ns)
{
    const struct wire_shown shown = {WIRE_HEADER(WIRE_SHOWN, shown, question->stream),
                                     question->index, shown_ns, refresh_ns};

    if (question->stream != 0)
        link_put(&shown.header);
    question->wayland->destroy(question->proxy);
    question->proxy = NULL;
}

static void on_sync_output(void *data, void *proxy, void *output)
{
    (void)data, (void)proxy, (void)output;
}

static void on_presented(void *data, void *proxy, uint32_t seconds_high, uint32_t seconds,
                         uint32_t nanoseconds, uint32_t refresh_ns, uint32_t count_high,
                         uint32_t count, uint32_t flags)
{
    struct question *const question = data;
    const clockid_t clock = question->wayland->clock;
    uint64_t shown_ns = ((uint64_t)seconds_high << 32 | seconds) * NS_PER_S + nanoseconds;

    (void)proxy, (void)count_high, (void)count, (void)flags;
    if (clock != CLOCK_MONOTONIC && clock != CLOCK_MONOTONIC_COARSE)
        shown_ns += clock_now_ns() - clock_read_ns(clock);
    /* The monitor would hang up on a time that can't be. */
    if (shown_ns > clock_now_ns() + NS_PER_S)
        question->stream = 0;
    answer(question, shown_ns, refresh_ns);
}

static void on_discarded(void *data, void *proxy)
{
    (void)proxy;
    answer(data, NS_UNKNOWN, 0);
}

static void on_clock(void *data, void *proxy, uint32_t clock)
{
    struct wayland *const wayland = data;

    (void)proxy;
    wayland->clock = (clockid_t)clock;
}

#define HANDLER(function) ((void (*)(void))(function))

static void on_global(void *data, void *registry, uint32_t name, const char *interface,
                      uint32_t version)
{
    static void (*const listener[])(void) = {HANDLER(on_clock)};
    struct wayland *const wayland = data;

    (void)version;
    if (wayland->presentation != NULL || strcmp(interface, presentation_interface.name) != 0)
        return;
    wayland->presentation = wayland->construct(registry, REGISTRY_BIND, &presentation_interface, 1,
                                               name, interface, 1, NULL);
    if (wayland->presentation != NULL)
        wayland->listen(wayland->presentation, listener, wayland);
}

static void on_global_removed(void *data, void *registry, uint32_t name)
{
    (void)data, (void)registry, (void)name;
}

/* A proxy starts with its interface, and so a display leads to the library that made it. */
static bool find_functions(struct wayland *wayland, uintptr_t library)
{
#define FIND(member, name)                                                                         \
    ((wayland->member = (__typeof__(wayland->member))modules_find_from(library, name)) != NULL)

    return FIND(create_queue, "wl_display_create_queue") &&
           FIND(destroy_queue, "wl_event_queue_destroy") &&
           FIND(dispatch_pending, "wl_display_dispatch_queue_pending") &&
           FIND(create_wrapper, "wl_proxy_create_wrapper") &&
           FIND(destroy_wrapper, "wl_proxy_wrapper_destroy") &&
           FIND(set_queue, "wl_proxy_set_queue") && FIND(request, "wl_proxy_marshal") &&
           FIND(construct, "wl_proxy_marshal_constructor_versioned") &&
           FIND(listen, "wl_proxy_add_listener") && FIND(destroy, "wl_proxy_destroy");
}

bool wayland_is_display(const void *native)
{
    const struct interface *const interface = *(const struct interface *const *)native;

    return interface != NULL &&
           (uintptr_t)interface == modules_find_from((uintptr_t)interface, "wl_display_interface");
}

/* The wrapper puts the registry on our queue before another thread can read an event for it. */
static void open_registry(struct wayland *wayland, const struct interface *interface)
{
    static void (*const listener[])(void) = {HANDLER(on_global), HANDLER(on_global_removed)};
    void *const wrapper = wayland->create_wrapper(wayland->display);

    if (wrapper == NULL)
        return;
    wayland->set_queue(wrapper, wayland->queue);
    wayland->registry = wayland->construct(wrapper, DISPLAY_GET_REGISTRY, interface, 1, NULL);
    wayland->destroy_wrapper(wrapper);
    if (wayland->registry != NULL)
        wayland->listen(wayland->registry, listener, wayland);
}

struct wayland *wayland_open(void *display)
{
    const uintptr_t library = *(const uintptr_t *)display;
    const uintptr_t registry_interface = modules_find_from(library, "wl_registry_interface");
    struct wayland *const wayland = calloc(1, sizeof *wayland);

    if (wayland == NULL || registry_interface == 0 || !find_functions(wayland, library) ||
        (wayland->queue = wayland->create_queue(display)) == NULL) {
        free(wayland);
        return NULL;
    }
    wayland->display = display;
    wayland->clock = CLOCK_MONOTONIC;
    open_registry(wayland, (const struct interface *)registry_interface);
    return wayland;
}

static void ask(struct wayland *wayland, struct question *question, void *surface)
{
    static void (*const listener[])(void) = {HANDLER(on_sync_output), HANDLER(on_presented),
                                             HANDLER(on_discarded)};

    *question = (struct question){
        .wayland = wayland,
        .proxy = wayland->construct(wayland->presentation, PRESENTATION_FEEDBACK,
                                    &feedback_interface, 1, surface, NULL),
    };
    if (question->proxy != NULL)
        wayland->listen(question->proxy, listener, question);
    wayland->latest = question;
}

void wayland_before_present(struct wayland *wayland, void *surface, uint64_t now_ns)
{
    wayland->latest = NULL;
    if (now_ns - wayland->asked_ns < QUESTION_SPACING_NS)
        return;
    wayland->asked_ns = now_ns;
    if (wayland->dispatch_pending(wayland->display, wayland->queue) < 0 ||
        wayland->presentation == NULL)
        return;
    for (size_t i = 0; i < QUESTIONS_MAX && wayland->latest == NULL; i++)
        if (wayland->questions[i].proxy == NULL)
            ask(wayland, &wayland->questions[i], surface);
}

void wayland_presented(struct wayland *wayland, uint32_t stream, uint64_t index)
{
    if (wayland->latest != NULL) {
        wayland->latest->stream = stream;
        wayland->latest->index = index;
    }
    wayland->latest = NULL;
}

void wayland_close(struct wayland *wayland)
{
    for (size_t i = 0; i < QUESTIONS_MAX; i++)
        if (wayland->questions[i].proxy != NULL)
            wayland->destroy(wayland->questions[i].proxy);
    if (wayland->presentation != NULL) {
        wayland->request(wayland->presentation, PRESENTATION_DESTROY);
        wayland->destroy(wayland->presentation);
    }
    if (wayland->registry != NULL)
        wayland->destroy(wayland->registry);
    wayland->destroy_queue(wayland->queue);
    free(wayland);
}
