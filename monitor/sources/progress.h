/* The way through a long file: it is shown on a terminal, and what lies behind is let go of. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/* All zeroes can be hidden. */
struct progress {
    const char *name; /* fit for the terminal */
    int fd;
    off_t size; /* or 0 if it is not known */
    off_t done;
    off_t released;
    uint64_t due_ns;
    bool shown;
};

struct progress progress_begin(const char *name, int fd);
void progress_add(struct progress *progress, size_t bytes);

/* Clears the line, for a message or for good. */
void progress_hide(struct progress *progress);
