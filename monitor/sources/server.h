/*
 * The socket that probes connect to. Connections are read on a timer, and never waited on: waking
 * a reader would cost the watched program more than all else that the probe does in a frame.
 */
#pragma once

#include "ipc/address.h"
#include "monitor/sources/client.h"

#define CLIENTS_MAX 256

struct server {
    int fd;
    const char *address;
    struct model *model;
    struct wire_settings settings;
    size_t connection_count;
    struct connection {
        int fd;
        struct client *client;
    } connections[CLIENTS_MAX];
    bool ever_greeted;
    bool accept_failed;
    uint64_t read_ns;
    uint64_t read_period_ns;
};

/* An address that only what this process starts will know. */
void server_own_address(char text[ADDRESS_TEXT_SIZE]);

/* Starts to listen. Returns false, after one line on standard error, if it can't. */
bool server_open(struct server *server, const char *address, struct model *model,
                 const struct wire_settings *settings);

/* Accepts who is waiting, and feeds the model all that has been sent. */
void server_read(struct server *server, uint64_t now_ns);

/* The descriptor that is readable when somebody connects, or -1 if it must not be waited on. */
int server_wait_fd(const struct server *server);

/* When server_read() is next due. */
uint64_t server_deadline_ns(const struct server *server);

/* Sends a signal to every connected process but `except` and those in the group that it leads. */
void server_signal_peers(const struct server *server, int signal, pid_t except);

/* Hangs up, which ends every stream. */
void server_close(struct server *server);
