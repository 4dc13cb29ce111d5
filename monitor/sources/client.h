/* Turns the bytes from one probe into events for the model. They may be any bytes at all. */
#pragma once

#include "monitor/model/model.h"

#include <sys/types.h>

/* Set `model` and `peer_pid`, and leave the rest zero. */
struct client {
    struct model *model;
    pid_t peer_pid; /* as the kernel gave it */
    bool greeted;
    struct wire_hello hello;
    uint64_t clock_offset_ns; /* our clock minus the probe's */
    size_t stream_count;
    struct {
        uint32_t id;
        struct stream *stream;
    } streams[STREAMS_MAX];
    size_t partial_length;
    uint8_t partial[sizeof(union wire_record)];
};

/* Takes the next bytes. Returns false, after a notice, if the client has to be dropped. */
bool client_feed(struct client *client, const uint8_t *bytes, size_t length, uint64_t now_ns);

/* Ends the streams that are still open. */
void client_finish(struct client *client);

/* Whether the probe is in the process that connected, and not behind ssh or in a container. */
static inline bool client_is_local(const struct client *client)
{
    return client->greeted && client->peer_pid > 0 &&
           client->hello.pid == (uint32_t)client->peer_pid;
}
