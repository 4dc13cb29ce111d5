#include "probe/link.h"

#include "ipc/address.h"
#include "ipc/clock.h"
#include "ipc/outbox.h"
#include "probe/debug.h"
#include "probe/lock.h"
#include "probe/modules.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define RETRY_NS (500 * NS_PER_MS)

/* Sends are limited to 250 a second, after a burst that lets a few quick frames out at once. */
#define SEND_SPACING_NS (4 * NS_PER_MS)
#define SEND_BURST_NS (32 * SEND_SPACING_NS)
#define BATCH_BYTES ((size_t)32 * 1024)

/* Room that only the ends of streams may use, so that the monitor learns what it lost. */
#define END_RESERVE_BYTES ((size_t)4096)

/* The same in the socket, which can go over its limit by one packet of 36 kB. */
#define SOCKET_BYTES (2 << 20)
#define SOCKET_RESERVE_BYTES (48 << 10)

/*
 * Our descriptor stays clear of 0 to 2 and of the numbers that the program would get next. It stays
 * below 64 because growing the descriptor table stalls a threaded process for milliseconds.
 */
#define LOWEST_FD 60

_Atomic uint32_t link_current_serial;
static _Atomic uint64_t next_attempt_ns;
static _Atomic pid_t owner;
_Atomic uint32_t link_current_frame_end = WIRE_BOUNDARY_LIMIT;

static struct {
    int fd;
    dev_t device;
    ino_t inode;
    uint32_t connections;
    bool settled;
    bool behind; /* the socket did not take all of the last send */
    struct wire_settings settings;
    uint64_t next_send_ns;
    size_t unsent_bytes; /* queued since the last attempt to send */
    struct outbox outbox;
} state;

/* The program may have closed our descriptor, and opened something else under its number. */
static bool fd_is_ours(void)
{
    struct stat status;

    return fstat(state.fd, &status) == 0 && status.st_dev == state.device &&
           status.st_ino == state.inode;
}

static void disconnect(void)
{
    if (link_current_serial != 0 && fd_is_ours())
        close(state.fd);
    link_current_serial = 0;
    next_attempt_ns = 0;
    state.settled = false;
    state.settings = (struct wire_settings){0};
    link_current_frame_end = WIRE_BOUNDARY_LIMIT;
    outbox_clear(&state.outbox);
}

/* Returns why not, or NULL. */
static const char *connect_to(int fd, const char *text)
{
    struct address address;
    pid_t peer;

    if (!address_parse(text, &address))
        return "not an address";
    if (connect(fd, (const struct sockaddr *)&address.name, address.length) != 0)
        return "no monitor is listening";
    return address_peer_is_own(fd, &peer) ? NULL : "the monitor is another user's";
}

static int open_socket(void)
{
    char fallback[ADDRESS_TEXT_SIZE];
    const char *const given = secure_getenv(ADDRESS_VARIABLE);
    const char *const text = given != NULL ? given : fallback;
    const int low_fd = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);

    if (low_fd < 0)
        return -1;
    address_default(fallback);

    const char *const failure = connect_to(low_fd, text);
    const int fd = failure == NULL ? fcntl(low_fd, F_DUPFD_CLOEXEC, LOWEST_FD) : -1;
    close(low_fd);
    probe_debug("%s: %s", text, failure != NULL ? failure : "connected");
    return fd;
}

/* The kernel doubles what it is asked for, up to a limit of its own. Returns what it gave. */
static int size_socket(int bytes)
{
    socklen_t length = sizeof bytes;

    setsockopt(state.fd, SOL_SOCKET, SO_SNDBUF, &(int){bytes / 2}, length);
    getsockopt(state.fd, SOL_SOCKET, SO_SNDBUF, &bytes, &length);
    return bytes;
}

static void try_connect(void)
{
    struct stat status;

    /* Of two copies of the probe in one process, the second would repeat the first's frames. */
    if (modules_have_earlier_probe())
        return;
    state.fd = open_socket();
    if (state.fd < 0 || fstat(state.fd, &status) != 0)
        return;
    size_socket(size_socket(SOCKET_BYTES) - SOCKET_RESERVE_BYTES);
    state.device = status.st_dev;
    state.inode = status.st_ino;
    if (state.connections == 0)
        pthread_atfork(NULL, NULL, disconnect);
    owner = getpid();
    link_current_serial = ++state.connections;

    struct wire_hello hello = {
        .header = WIRE_HEADER(WIRE_HELLO, hello, 0),
        .magic = WIRE_MAGIC,
        .version = WIRE_VERSION,
        .now_ns = clock_now_ns(),
        .pid = (uint32_t)owner,
    };
    wire_set_text(hello.name, sizeof hello.name, program_invocation_short_name, SIZE_MAX);
    link_put(&hello.header);
    outbox_send(&state.outbox, state.fd);
}

/* Socket calls are cancellation points, and a thread must not be cancelled with the lock held. */
static void run_uncancelled(void (*action)(void))
{
    int previous;

    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &previous);
    action();
    pthread_setcancelstate(previous, NULL);
}

bool link_attach(uint64_t now_ns)
{
    if (link_current_serial == 0 && now_ns >= next_attempt_ns) {
        probe_lock();
        if (link_current_serial == 0)
            run_uncancelled(try_connect);
        next_attempt_ns = now_ns + RETRY_NS;
        probe_unlock();
    }
    return link_current_serial != 0;
}

const struct wire_settings *link_settings(void)
{
    return &state.settings;
}

size_t link_backlog(void)
{
    return state.outbox.length;
}

bool link_put(const struct wire_header *record)
{
    state.unsent_bytes += record->size;
    return link_current_serial != 0 &&
           outbox_put(&state.outbox, record, record->type == WIRE_END ? 0 : END_RESERVE_BYTES);
}

static void read_settings(void)
{
    uint8_t bytes[sizeof(struct wire_settings)];
    union wire_record record;

    /* Only peeking leaves a record that has come in part to be read whole the next time. */
    if (recv(state.fd, bytes, sizeof bytes, MSG_DONTWAIT | MSG_PEEK) != (ssize_t)sizeof bytes)
        return;
    state.settled = recv(state.fd, bytes, sizeof bytes, MSG_DONTWAIT) == (ssize_t)sizeof bytes;
    if (wire_decode(bytes, sizeof bytes, &record) == WIRE_OK && record.header.type == WIRE_SETTINGS)
        state.settings = record.settings;
    link_current_frame_end = state.settings.frame_end;
}

/* The monitor reads on a timer, and is woken only by a new connection. */
static void wake_monitor(void)
{
    const int fd = open_socket();

    if (fd >= 0)
        close(fd);
}

static void exchange(void)
{
    const bool was_behind = state.behind;

    state.unsent_bytes = 0;
    if (!fd_is_ours()) {
        probe_debug("the program closed the connection");
        disconnect();
    } else if (!outbox_send(&state.outbox, state.fd)) {
        probe_debug("the monitor has gone");
        disconnect();
        /* A monitor that turns us away at once must not cost a connection in every frame. */
        next_attempt_ns = clock_now_ns() + RETRY_NS;
    } else if (!state.settled) {
        read_settings();
    }
    state.behind = state.outbox.length > 0;
    if (state.behind && !was_behind)
        wake_monitor();
}

void link_send(void)
{
    if (link_current_serial != 0)
        run_uncancelled(exchange);
}

void link_send_last(void)
{
    link_send();
    if (state.outbox.length == 0)
        return;
    outbox_keep_ends(&state.outbox);
    size_socket(SOCKET_BYTES);
    link_send();
}

void link_send_when_due(uint64_t now_ns)
{
    if (now_ns + SEND_BURST_NS >= state.next_send_ns) {
        state.next_send_ns =
            (now_ns > state.next_send_ns ? now_ns : state.next_send_ns) + SEND_SPACING_NS;
        link_send();
    } else if (state.unsent_bytes >= BATCH_BYTES) {
        link_send();
    }
}

bool link_is_own(void)
{
    return link_current_serial != 0 && owner == getpid();
}
