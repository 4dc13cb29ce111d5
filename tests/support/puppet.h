/* Plays the probe's part in a test or benchmark, for full control of what the monitor is told. */
#pragma once

#include "ipc/clock.h"
#include "ipc/wire.h"

#define PUPPET_SOCKET "puppet.socket"
#define PUPPET_OPTION "--socket=" PUPPET_SOCKET

struct puppet {
    int fd;
    uint64_t now_ns; /* when its latest frame ended */
    uint64_t frames;
    double present_share; /* of a frame; a half at first */
    double asleep_share;  /* before the present call */
};

/* Connects once a monitor listens, and opens stream 1. Its clock is `ahead_s` fast. */
struct puppet puppet_connect(const char *name, enum wire_timer timer, int ahead_s);

/* Any wire record. */
void puppet_send(const struct puppet *puppet, const void *record);

/* They get a GPU time unless `gpu_ms` is 0. */
void puppet_frames(struct puppet *puppet, int count, double interval_ms, double gpu_ms);

/* The latest frame was shown as it ended. */
void puppet_shown(const struct puppet *puppet, uint64_t refresh_ns);

/* A sample for the latest frame. */
void puppet_cost(const struct puppet *puppet, struct wire_cost cost);
