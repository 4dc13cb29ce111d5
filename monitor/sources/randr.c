#include "monitor/sources/randr.h"

#include "ipc/clock.h"
#include "ipc/wire.h"

#include <X11/Xauth.h>
#include <bsd/string.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>
#include <xcb/randr.h>

/* A server that has hung keeps its place and its thread. */
#define SERVERS_MAX 16

/* No event tells a window that its parent has moved. */
#define POLL_MS 500

#define CRTCS_MAX 32
#define COOKIE_NAME "MIT-MAGIC-COOKIE-1"

/* The thread alone takes watches off the list, so it walks the list without holding the lock. */
struct randr_watch {
    struct randr_watch *next;
    struct x_server *server;
    uint32_t window;
    bool selected; /* the thread's own */
    bool released;
    bool answered;
    _Atomic bool fresh;
    uint64_t since_ns;
    struct randr_answer answer;
};

struct x_server {
    bool running;
    uint32_t number;
    char authority[WIRE_PATH_SIZE];
    int wake_fd;
    struct randr_watch *watches;
};

/* What a server's thread knows. */
struct session {
    xcb_connection_t *x;
    xcb_window_t root; /* whose CRTCs these are; 0 if they are to be asked for */
    xcb_atom_t vrr_capable;
    xcb_atom_t vrr_wanted;
    size_t crtc_count;
    struct crtc {
        xcb_rectangle_t area;
        double refresh_ns;
        bool vrr_capable;
    } crtcs[CRTCS_MAX];
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct x_server servers[SERVERS_MAX];

static bool field_is(const char *bytes, size_t length, const char *text)
{
    return length == strlen(text) && memcmp(bytes, text, length) == 0;
}

/* Over SSH, or under xvfb-run, the program has another $XAUTHORITY than we do. */
static Xauth *find_cookie(const char *path, const char *number)
{
    FILE *const file = fopen(path, "re");
    Xauth *entry = NULL;

    while (file != NULL && (entry = XauReadAuth(file)) != NULL &&
           !((entry->family == FamilyLocal || entry->family == FamilyWild) &&
             field_is(entry->name, entry->name_length, COOKIE_NAME) &&
             (entry->number_length == 0 || field_is(entry->number, entry->number_length, number))))
        XauDisposeAuth(entry);
    if (file != NULL)
        fclose(file);
    return entry;
}

static xcb_connection_t *connect_to(const struct x_server *server)
{
    char name[32];

    /* Without the protocol in its name, xcb would go on to try TCP. */
    snprintf(name, sizeof name, "unix/:%u", server->number);

    Xauth *const cookie = find_cookie(server->authority, strchr(name, ':') + 1);
    if (cookie == NULL)
        return xcb_connect(name, NULL);

    xcb_auth_info_t info = {cookie->name_length, cookie->name, cookie->data_length, cookie->data};
    xcb_connection_t *const x = xcb_connect_to_display_with_auth_info(name, &info, NULL);
    XauDisposeAuth(cookie);
    return x;
}

static xcb_atom_t find_atom(xcb_connection_t *x, const char *name)
{
    xcb_intern_atom_reply_t *const reply =
        xcb_intern_atom_reply(x, xcb_intern_atom(x, false, (uint16_t)strlen(name), name), NULL);
    const xcb_atom_t atom = reply != NULL ? reply->atom : XCB_NONE;

    free(reply);
    return atom;
}

static double period_of_mode(const xcb_randr_get_screen_resources_current_reply_t *resources,
                             xcb_randr_mode_t id)
{
    const xcb_randr_mode_info_t *const modes =
        xcb_randr_get_screen_resources_current_modes(resources);

    for (size_t i = 0; i < resources->num_modes; i++) {
        const xcb_randr_mode_info_t *const mode = &modes[i];
        const double scans = (mode->mode_flags & XCB_RANDR_MODE_FLAG_DOUBLE_SCAN ? 2 : 1) *
                             (mode->mode_flags & XCB_RANDR_MODE_FLAG_INTERLACE ? 0.5 : 1);

        if (mode->id == id && mode->dot_clock != 0)
            return scans * mode->htotal * mode->vtotal * (double)NS_PER_S / mode->dot_clock;
    }
    return 0;
}

static bool is_vrr_capable(const struct session *session, xcb_randr_output_t output)
{
    xcb_randr_get_output_property_reply_t *const reply = xcb_randr_get_output_property_reply(
        session->x,
        xcb_randr_get_output_property(session->x, output, session->vrr_capable, XCB_ATOM_ANY, 0, 1,
                                      false, false),
        NULL);
    const bool capable = reply != NULL && reply->format == 32 && reply->num_items == 1 &&
                         memcmp(xcb_randr_get_output_property_data(reply), &(int32_t){1}, 4) == 0;

    free(reply);
    return capable;
}

static void add_crtc(struct session *session, xcb_randr_crtc_t id,
                     const xcb_randr_get_screen_resources_current_reply_t *resources)
{
    xcb_randr_get_crtc_info_reply_t *const info = xcb_randr_get_crtc_info_reply(
        session->x, xcb_randr_get_crtc_info(session->x, id, resources->config_timestamp), NULL);

    if (info != NULL && info->mode != XCB_NONE && info->num_outputs > 0)
        session->crtcs[session->crtc_count++] = (struct crtc){
            {info->x, info->y, info->width, info->height},
            period_of_mode(resources, info->mode),
            is_vrr_capable(session, xcb_randr_get_crtc_info_outputs(info)[0]),
        };
    free(info);
}

/* The "current" resources are those that the server has: the others would make it probe, and stall.
 */
static void list_crtcs(struct session *session, xcb_window_t root)
{
    xcb_connection_t *const x = session->x;
    const xcb_query_extension_reply_t *const randr = xcb_get_extension_data(x, &xcb_randr_id);

    session->root = root;
    session->crtc_count = 0;
    if (randr == NULL || !randr->present)
        return;
    xcb_discard_reply(x, xcb_randr_query_version(x, 1, 3).sequence);
    xcb_randr_select_input(
        x, root, XCB_RANDR_NOTIFY_MASK_CRTC_CHANGE | XCB_RANDR_NOTIFY_MASK_OUTPUT_PROPERTY);

    xcb_randr_get_screen_resources_current_reply_t *const resources =
        xcb_randr_get_screen_resources_current_reply(
            x, xcb_randr_get_screen_resources_current(x, root), NULL);
    for (size_t i = 0; resources != NULL && i < resources->num_crtcs && i < CRTCS_MAX; i++)
        add_crtc(session, xcb_randr_get_screen_resources_current_crtcs(resources)[i], resources);
    free(resources);
}

static int64_t overlap(int start, int length, int other_start, int other_length)
{
    const int from = start > other_start ? start : other_start;
    const int to =
        start + length < other_start + other_length ? start + length : other_start + other_length;

    return to > from ? to - from : 0;
}

/* Mesa marks the windows that may drive a variable refresh. */
static bool wants_vrr(const struct session *session, xcb_window_t window)
{
    xcb_get_property_reply_t *const reply = xcb_get_property_reply(
        session->x,
        xcb_get_property(session->x, false, window, session->vrr_wanted, XCB_ATOM_ANY, 0, 1), NULL);
    const bool wanted = reply != NULL && reply->format == 32 && reply->value_len == 1 &&
                        *(const uint32_t *)xcb_get_property_value(reply) != 0;

    free(reply);
    return wanted;
}

/* Presents go by the display that has most of the window. */
static struct randr_answer place(const struct session *session, xcb_window_t window,
                                 xcb_rectangle_t area)
{
    struct randr_answer answer = {.width = area.width, .height = area.height};
    int64_t most = -1;

    for (const struct crtc *crtc = session->crtcs; crtc < session->crtcs + session->crtc_count;
         crtc++) {
        const int64_t shared = overlap(area.x, area.width, crtc->area.x, crtc->area.width) *
                               overlap(area.y, area.height, crtc->area.y, crtc->area.height);

        if (shared > most) {
            most = shared;
            answer.refresh_ns = crtc->refresh_ns;
            answer.variable = crtc->vrr_capable &&
                              shared == (int64_t)crtc->area.width * crtc->area.height &&
                              wants_vrr(session, window);
        }
    }
    return answer;
}

/* Returns false if the window or the server is gone. */
static bool ask(struct session *session, xcb_window_t window, struct randr_answer *answer)
{
    xcb_connection_t *const x = session->x;
    xcb_get_geometry_reply_t *const size =
        xcb_get_geometry_reply(x, xcb_get_geometry(x, window), NULL);
    xcb_translate_coordinates_reply_t *const corner =
        size != NULL ? xcb_translate_coordinates_reply(
                           x, xcb_translate_coordinates(x, window, size->root, 0, 0), NULL)
                     : NULL;
    const bool found = corner != NULL;

    if (found) {
        if (size->root != session->root)
            list_crtcs(session, size->root);
        *answer = place(session, window,
                        (xcb_rectangle_t){corner->dst_x, corner->dst_y, size->width, size->height});
    }
    free(size);
    free(corner);
    return found && xcb_connection_has_error(x) == 0;
}

static void update(struct session *session, struct randr_watch *watch)
{
    const uint64_t now_ns = clock_now_ns();
    struct randr_answer answer = {0};

    /* Each client has its own event mask on a window, so the program's is not touched. */
    if (!watch->selected)
        xcb_change_window_attributes(session->x, watch->window, XCB_CW_EVENT_MASK,
                                     &(uint32_t){XCB_EVENT_MASK_STRUCTURE_NOTIFY});
    watch->selected = true;

    const bool found = ask(session, watch->window, &answer);
    pthread_mutex_lock(&lock);
    if (!watch->answered ||
        (found && (answer.refresh_ns != watch->answer.refresh_ns ||
                   answer.variable != watch->answer.variable ||
                   answer.width != watch->answer.width || answer.height != watch->answer.height))) {
        if (!watch->fresh)
            watch->since_ns = watch->answered ? now_ns : 0;
        watch->answer = found ? answer : (struct randr_answer){0};
        watch->fresh = true;
        watch->answered = true;
    }
    pthread_mutex_unlock(&lock);
}

/* Returns the watches that are left. With none, the server's place is given up. */
static struct randr_watch *sweep(struct x_server *server)
{
    pthread_mutex_lock(&lock);
    for (struct randr_watch **place = &server->watches; *place != NULL;) {
        struct randr_watch *const watch = *place;

        if (watch->released) {
            *place = watch->next;
            free(watch);
        } else {
            place = &watch->next;
        }
    }

    struct randr_watch *const watches = server->watches;
    if (watches == NULL) {
        close(server->wake_fd);
        server->running = false;
    }
    pthread_mutex_unlock(&lock);
    return watches;
}

/* Returns whether there were any. */
static bool take_events(struct session *session)
{
    bool any = false;

    for (xcb_generic_event_t *event; (event = xcb_poll_for_event(session->x)) != NULL;
         free(event)) {
        const unsigned type = event->response_type & 0x7fU;

        /* Type 0 is an error, and the only extension that we listen to is RandR. */
        any |= type != 0;
        if (type > XCB_GE_GENERIC)
            session->root = 0;
    }
    return any;
}

static void await_change(struct session *session, int wake_fd)
{
    if (take_events(session))
        return;

    const bool alive = xcb_connection_has_error(session->x) == 0;
    struct pollfd fds[] = {{wake_fd, POLLIN, 0},
                           {alive ? xcb_get_file_descriptor(session->x) : -1, POLLIN, 0}};
    eventfd_t wakes;

    poll(fds, sizeof fds / sizeof fds[0], alive ? POLL_MS : -1);
    eventfd_read(wake_fd, &wakes);
    take_events(session);
}

static void *follow(void *data)
{
    struct x_server *const server = data;
    struct session session = {.x = connect_to(server)};

    session.vrr_capable = find_atom(session.x, "vrr_capable");
    session.vrr_wanted = find_atom(session.x, "_VARIABLE_REFRESH");
    for (struct randr_watch *watch; (watch = sweep(server)) != NULL;) {
        for (; watch != NULL; watch = watch->next)
            update(&session, watch);
        await_change(&session, server->wake_fd);
    }
    xcb_disconnect(session.x);
    return NULL;
}

/* Signals are the main thread's. */
static bool start_thread(struct x_server *server)
{
    sigset_t all;
    sigset_t before;
    pthread_t thread;

    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);

    const bool started = pthread_create(&thread, NULL, follow, server) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (started)
        pthread_detach(thread);
    return started;
}

static struct x_server *use_server(uint32_t number, const char *authority)
{
    struct x_server *vacant = NULL;

    for (struct x_server *server = servers; server < servers + SERVERS_MAX; server++) {
        if (!server->running)
            vacant = server;
        else if (server->number == number && strcmp(server->authority, authority) == 0)
            return server;
    }
    if (vacant == NULL || (vacant->wake_fd = eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC)) < 0)
        return NULL;
    vacant->number = number;
    strlcpy(vacant->authority, authority, sizeof vacant->authority);
    vacant->running = start_thread(vacant);
    if (!vacant->running)
        close(vacant->wake_fd);
    return vacant->running ? vacant : NULL;
}

struct randr_watch *randr_watch(uint32_t display, uint32_t window, const char *authority)
{
    struct randr_watch *const watch = calloc(1, sizeof *watch);

    if (watch == NULL)
        return NULL;
    pthread_mutex_lock(&lock);

    struct x_server *const server = use_server(display, authority);
    if (server != NULL) {
        *watch = (struct randr_watch){.next = server->watches, .server = server, .window = window};
        server->watches = watch;
        eventfd_write(server->wake_fd, 1);
    }
    pthread_mutex_unlock(&lock);
    if (server == NULL)
        free(watch);
    return server != NULL ? watch : NULL;
}

bool randr_take(struct randr_watch *watch, uint64_t time_ns, struct randr_answer *answer)
{
    if (!watch->fresh)
        return false;
    pthread_mutex_lock(&lock);

    const bool due = watch->since_ns <= time_ns;
    *answer = watch->answer;
    watch->fresh = !due;
    pthread_mutex_unlock(&lock);
    return due;
}

void randr_release(struct randr_watch *watch)
{
    if (watch == NULL)
        return;
    pthread_mutex_lock(&lock);
    watch->released = true;
    eventfd_write(watch->server->wake_fd, 1);
    pthread_mutex_unlock(&lock);
}
