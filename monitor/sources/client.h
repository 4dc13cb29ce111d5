/* Turns the bytes from one probe into events for the model. They may be any bytes at all. */
#pragma once

#include "monitor/model/model.h"
#include "monitor/sources/randr.h"

#include <sys/types.h>

/* Set `model`, `peer_pid` and `frame_end`, and leave the rest zero. */
struct client {
    struct model *model;
    pid_t peer_pid;               /* as the kernel gave it */
    enum wire_boundary frame_end; /* as the user set it */
    bool greeted;
    struct wire_hello hello;
    uint64_t clock_offset_ns; /* our clock minus the probe's */
    size_t stream_count;
    struct client_stream {
        uint32_t id;
        struct stream *stream;
        uint8_t swap_interval;
        struct randr_watch *window; /* NULL unless it is on a local X server */
    } streams[STREAMS_MAX];
    struct frame stalled; /* the stalls that have come ahead of this frame */
    uint32_t stalled_id;
    size_t partial_length;
    uint8_t partial[sizeof(union wire_record)];
};

/* Takes the next bytes. Returns false, after a notice, if the client has to be dropped. */
bool client_feed(struct client *client, const uint8_t *bytes, size_t length, uint64_t now_ns);

/* Takes in what X servers have said since. To be called after the latest bytes. */
void client_poll(struct client *client);

/* Ends the streams that are still open. */
void client_finish(struct client *client);

/* Whether the probe is in the process that connected, and not behind ssh or in a container. */
static inline bool client_is_local(const struct client *client)
{
    return client->greeted && client->peer_pid > 0 &&
           client->hello.pid == (uint32_t)client->peer_pid;
}
