/* The layer's record of a queue. The program uses a queue on one thread at a time. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#define QUEUE_OBJECT(device, handle) OBJECT(device, QUEUE, (uintptr_t)(handle))

struct queue {
    uint32_t family;
    size_t room_size;
    void *room; /* for our version of what a call submits; see submit.c */
};
