#include "monitor/sources/server.h"

#include "monitor/notice.h"

#include <bsd/stdlib.h>
#include <err.h>
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

/* The period between reads adapts, so that each finds about this much from the busiest probe. */
#define READ_BYTES ((size_t)64 * 1024)
#define SHORTEST_PERIOD_NS NS_PER_MS

/*
 * A little over the default time between samples, so that the read before each sample is enough.
 * A probe whose socket fills sooner wakes us, by connecting once more and hanging up.
 */
#define LONGEST_PERIOD_NS (260 * NS_PER_MS)

/* More than a socket holds, yet little enough that one client can't keep us from the rest. */
#define TURN_BYTES ((size_t)4 * 1024 * 1024)

void server_own_address(char text[ADDRESS_TEXT_SIZE])
{
    snprintf(text, ADDRESS_TEXT_SIZE, "@rendertop-%u-%d-%08x", geteuid(), getpid(), arc4random());
}

static int new_socket(void)
{
    return socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
}

/* A monitor that was killed leaves its socket file behind. */
static void remove_if_stale(const char *path, const struct address *address)
{
    struct stat status;

    if (path[0] == '@' || lstat(path, &status) != 0 || !S_ISSOCK(status.st_mode))
        return;

    const int fd = new_socket();
    if (fd < 0)
        return;
    if (connect(fd, (const struct sockaddr *)&address->name, address->length) != 0 &&
        errno == ECONNREFUSED)
        unlink(path);
    close(fd);
}

bool server_open(struct server *server, const char *address, struct model *model,
                 const struct wire_settings *settings)
{
    struct address parsed;

    *server = (struct server){.address = address, .model = model, .settings = *settings};
    server->settings.header = WIRE_HEADER(WIRE_SETTINGS, settings, 0);
    if (!address_parse(address, &parsed)) {
        warnx("%s is not a socket address", address);
        return false;
    }
    remove_if_stale(address, &parsed);
    server->fd = new_socket();
    if (server->fd >= 0 &&
        bind(server->fd, (const struct sockaddr *)&parsed.name, parsed.length) == 0 &&
        listen(server->fd, CLIENTS_MAX) == 0)
        return true;

    if (errno == EADDRINUSE)
        warnx("cannot listen on %s: it is taken; choose another address with --socket", address);
    else
        warn("cannot listen on %s", address);
    if (server->fd >= 0)
        close(server->fd);
    return false;
}

static bool admit(struct server *server, int fd)
{
    pid_t pid = 0;

    if (!address_peer_is_own(fd, &pid)) {
        notice("turned away a process of another user");
        return false;
    }
    if (server->connection_count == CLIENTS_MAX) {
        notice("more than %d programs at once: the rest are not watched", CLIENTS_MAX);
        return false;
    }

    struct client *const client = calloc(1, sizeof *client);
    if (client == NULL)
        return false;
    client->model = server->model;
    client->peer_pid = pid;
    client->frame_end = server->settings.frame_end;
    server->connections[server->connection_count++] = (struct connection){fd, client};
    server->read_period_ns = 0;
    /* If the program has already exited this fails, and what it sent is still there to read. */
    (void)send(fd, &server->settings, sizeof server->settings, MSG_NOSIGNAL);
    return true;
}

static void accept_waiting(struct server *server)
{
    server->accept_failed = false;
    for (size_t i = 0; i < CLIENTS_MAX; i++) {
        const int fd = accept4(server->fd, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);

        if (fd < 0) {
            server->accept_failed = errno != EAGAIN;
            break;
        }
        if (!admit(server, fd))
            close(fd);
    }
}

static void hang_up(struct server *server, size_t index)
{
    const struct connection connection = server->connections[index];

    client_finish(connection.client);
    free(connection.client);
    close(connection.fd);
    server->connections[index] = server->connections[--server->connection_count];
}

/* Returns false when the connection is over. */
static bool read_connection(const struct connection *connection, uint64_t now_ns, size_t *total)
{
    static uint8_t bytes[READ_BYTES];

    while (*total < TURN_BYTES) {
        const ssize_t length = read(connection->fd, bytes, sizeof bytes);

        if (length <= 0)
            return length < 0 && errno == EAGAIN;
        if (!client_feed(connection->client, bytes, (size_t)length, now_ns))
            return false;
        *total += (size_t)length;
    }
    return true;
}

static void adapt_period(struct server *server, uint64_t now_ns, size_t most_bytes)
{
    const uint64_t fitting_ns = (now_ns - server->read_ns) * READ_BYTES / (most_bytes + 1);
    uint64_t period_ns = server->read_period_ns + server->read_period_ns / 4 + SHORTEST_PERIOD_NS;

    if (period_ns > fitting_ns)
        period_ns = fitting_ns > SHORTEST_PERIOD_NS ? fitting_ns : SHORTEST_PERIOD_NS;
    server->read_period_ns = min_u64(period_ns, LONGEST_PERIOD_NS);
    server->read_ns = now_ns;
}

void server_read(struct server *server, uint64_t now_ns)
{
    size_t most_bytes = 0;

    accept_waiting(server);
    for (size_t i = 0; i < server->connection_count;) {
        size_t bytes = 0;
        const bool open = read_connection(&server->connections[i], now_ns, &bytes);

        server->ever_greeted |= server->connections[i].client->greeted;
        most_bytes = bytes > most_bytes ? bytes : most_bytes;
        if (open)
            client_poll(server->connections[i++].client);
        else
            hang_up(server, i);
    }
    adapt_period(server, now_ns, most_bytes);
}

int server_wait_fd(const struct server *server)
{
    return server->accept_failed ? -1 : server->fd;
}

uint64_t server_deadline_ns(const struct server *server)
{
    return server->connection_count > 0 || server->accept_failed
               ? server->read_ns + server->read_period_ns
               : UINT64_MAX;
}

void server_signal_peers(const struct server *server, int signal, pid_t except)
{
    for (size_t i = 0; i < server->connection_count; i++) {
        const struct client *const client = server->connections[i].client;

        if (client->greeted && client->peer_pid > 0 && client->peer_pid != except &&
            getpgid(client->peer_pid) != except)
            kill(client->peer_pid, signal);
    }
}

void server_close(struct server *server)
{
    if (server->address[0] != '@')
        unlink(server->address);
    close(server->fd);
    while (server->connection_count > 0)
        hang_up(server, 0);
}
