/* Plays the probe's part from a test or benchmark, for full control over what the monitor is told.
 */
#pragma once

#include "ipc/clock.h"
#include "ipc/wire.h"

#define PUPPET_SOCKET "puppet.socket"
#define PUPPET_OPTION "--socket=" PUPPET_SOCKET

struct puppet {
    int fd;
    uint64_t now_ns; /* when its latest frame ended */
    uint64_t frames;
};

/* Connects, once a monitor listens, and opens stream 1. Its clock is `ahead_s` ahead of the real
 * one. */
struct puppet puppet_connect(const char *name, enum wire_timer timer, int ahead_s);

void puppet_send(const struct puppet *puppet, const struct wire_header *record);

/* Frames that spend half of their time in the present call, and `gpu_ms` on the GPU unless it is 0.
 */
void puppet_frames(struct puppet *puppet, int count, double interval_ms, double gpu_ms);

/* A sample for the latest frame. */
void puppet_cost(const struct puppet *puppet, struct wire_cost cost);
