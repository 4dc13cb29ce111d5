/* A ring of encoded records on their way into a socket. It never blocks and raises no signal. */
#pragma once

#include "ipc/wire.h"

#include <stdbool.h>

/* About 13,000 frames. Pages are touched only while the monitor is behind. */
#define OUTBOX_SIZE ((size_t)1024 * 1024)

struct outbox {
    size_t start;
    size_t length;
    size_t rest; /* of a record that was sent in part */
    uint8_t bytes[OUTBOX_SIZE];
};

/* Queues the whole record that starts with this header, if `keep_free` bytes remain after it. */
bool outbox_put(struct outbox *outbox, const struct wire_header *record, size_t keep_free);

/* Sends what the socket takes at once. Returns false if the peer is gone. */
bool outbox_send(struct outbox *outbox, int fd);

/* Loses every record that has yet to be begun, but for the ends of streams. */
void outbox_keep_ends(struct outbox *outbox);

void outbox_clear(struct outbox *outbox);
