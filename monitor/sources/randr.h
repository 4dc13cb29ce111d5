/*
 * Follows windows on local X servers: their size, and the mode of the display that they are on.
 * Each server has a thread and a connection of ours, so nothing here waits for one.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* What is not known is 0. */
struct randr_answer {
    double refresh_ns;
    bool variable;
    uint32_t width;
    uint32_t height;
};

struct randr_watch;

/* `authority` is the program's $XAUTHORITY, or "". Returns NULL if it can't be followed. */
struct randr_watch *randr_watch(uint32_t display, uint32_t window, const char *authority);

/* Returns true, once, for the first answer, and for a later one if it held by `time_ns`. */
bool randr_take(struct randr_watch *watch, uint64_t time_ns, struct randr_answer *answer);

/* `watch` may be NULL. */
void randr_release(struct randr_watch *watch);
