/* All that a report says of one stream's frames, with exact percentiles. */
#pragma once

#include "monitor/model/change.h"
#include "monitor/model/stream.h"

#define SUMMARY_WORST 10
#define PLOT_STEPS 1024

/* The frames that ended in one step of time. */
struct plot_step {
    uint64_t count;
    double sum_ns;
    uint64_t min_ns;
    uint64_t max_ns;
    uint64_t max_end_ns;
    bool dropped;
};

/* All zeroes is empty. */
struct summary {
    struct totals totals;
    struct figures figures; /* as of summary_finish(), and with approximate percentiles */
    struct series intervals;
    struct series gpu_times;
    struct series drops; /* positions in `intervals` */
    struct frame worst[SUMMARY_WORST];
    size_t worst_count;
    struct frame_budget budget; /* of the last frame */

    uint64_t start_ns;
    uint64_t end_ns;
    unsigned step_bits; /* a step is 2 to this power, in nanoseconds */
    struct plot_step plot[PLOT_STEPS];
};

void summary_add(struct summary *summary, const struct frame *frame);
void summary_finish(struct summary *summary);
void summary_clear(struct summary *summary);

/* The figures that can be compared. Each is described once, in summary.c. */
struct figure {
    const char *name; /* for programs; a dot leads into an object */
    const char *heading;
    enum metric like; /* in precision */
    enum {
        OF_INTERVALS,
        OF_GPU_TIMES,
        OF_TOTALS, /* `like` is the figure */
    } of;
    enum {
        FIGURE_RATE, /* of the slowest one in `parameter` frames */
        FIGURE_MEAN,
        FIGURE_QUANTILE,
        FIGURE_DROPPED_PCT,
        FIGURE_COUNT, /* it grows with the length of a run */
    } kind;
    double parameter;
};

/* The list ends with one that has no name. */
extern const struct figure summary_figures[];

double summary_value(const struct summary *summary, const struct figure *figure);
struct change summary_change(const struct summary *before, const struct summary *after,
                             const struct figure *figure);
