/* The figures that outputs show. Each is described once, here and in metrics.c. */
#pragma once

#include "monitor/model/frame.h"

#include <stdbool.h>
#include <stddef.h>

enum metric {
    METRIC_FPS,
    METRIC_FRAME_MS,
    METRIC_CPU_MS,
    METRIC_PRESENT_MS,
    METRIC_GPU_MS,
    METRIC_P50_MS,
    METRIC_P95_MS,
    METRIC_P99_MS,
    METRIC_MAX_MS,
    METRIC_LOW_1,
    METRIC_LOW_0_1,
    METRIC_DRAWS,
    /* From here on they are counts. */
    METRIC_FRAMES,
    METRIC_DROPPED,
    METRIC_MISSED,
    METRIC_COUNT,
};

struct metric_info {
    const char *name;    /* for programs, with the unit in it */
    const char *heading; /* for people */
    int decimals;        /* for people */
    int data_decimals;   /* for programs */
};

extern const struct metric_info metrics[METRIC_COUNT];

/* What holds the frame rate where it is. */
enum limiter {
    LIMITER_UNKNOWN,
    LIMITER_CPU,
    LIMITER_GPU,
    LIMITER_VSYNC,
    LIMITER_CAP,     /* the program sleeps to keep a steady rate */
    LIMITER_PRESENT, /* the present call, for neither the GPU nor the refresh */
};

/* Every metric over one stretch of time. Unknown is NaN. */
struct figures {
    double value[METRIC_COUNT];
    uint64_t causes[CAUSE_COUNT]; /* of the dropped frames, as far as they are known yet */
    enum limiter limiter;
};

#define METRIC_TEXT_SIZE 32

/* Writes a value for people to read, or a dash if it is unknown. Returns `text`. */
const char *metric_format(enum metric metric, double value, char text[METRIC_TEXT_SIZE]);
