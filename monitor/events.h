/* What a main loop sleeps on: signals, keys, a lost terminal, a descriptor and a deadline. */
#pragma once

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>

#define NEVER UINT64_MAX

struct events {
    int signal_fd;
    sigset_t original_mask; /* for a program that is started */
    sigset_t waiting_mask;
};

struct awakening {
    bool signalled;
    bool output_gone; /* standard output, or the terminal that keys come from */
    bool terminal;    /* keys are waiting, or it has changed, or takes output again */
};

/* Returns false, after one line on standard error, if it can't take the signals. */
bool events_open(struct events *events);

/* Also wakes when `fd` is readable, unless that is -1. */
struct awakening events_wait(const struct events *events, bool for_keys, bool for_output, int fd,
                             uint64_t due_ns);

void events_wait_for_signal(const struct events *events, uint64_t due_ns);

/* The next of SIGINT, SIGQUIT, SIGTERM, SIGHUP and SIGCHLD that has come, or 0. */
int events_signal(const struct events *events, bool *from_terminal);
