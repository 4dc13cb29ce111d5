/*
 * The connection to the monitor: finding it, batching records to it, and surviving its absence.
 * Callers hold the probe lock, except where a function says otherwise.
 */
#pragma once

#include "ipc/wire.h"

#include <stdbool.h>

/*
 * Whether a monitor is attached, after looking for one if it is time to.
 * Call without the lock.
 */
bool link_attach(uint64_t now_ns);

/* For the two functions below, which each frame calls many times. */
#pragma GCC visibility push(hidden)
extern _Atomic uint32_t link_current_serial;
extern _Atomic uint32_t link_current_frame_end;
#pragma GCC visibility pop

/* A number that is new for each connection, or 0 while there is none. Needs no lock. */
static inline uint32_t link_serial(void)
{
    return link_current_serial;
}

/* What is to end a frame, or WIRE_BOUNDARY_LIMIT until the monitor has said. Needs no lock. */
static inline enum wire_boundary link_frame_end(void)
{
    return link_current_frame_end;
}

/* What the monitor asks for; all zeroes until it has said. */
const struct wire_settings *link_settings(void);

/* Bytes that are queued and not yet sent. */
size_t link_backlog(void);

/* Queues a record. Returns false, and loses it, if the monitor is too far behind. */
bool link_put(const struct wire_header *record);

/* Sends the queue, unless frames come so fast that it is worth waiting for more. */
void link_send_when_due(uint64_t now_ns);

/* Sends the queue. */
void link_send(void);

/* Sends the queue or, if the monitor is too far behind, enough for it to count what it has lost. */
void link_send_last(void);

/* Whether this process made the connection, and did not just inherit it. Needs no lock. */
bool link_is_own(void);
