/* The frame-time graph: the worst frame of each stretch of time, against the budget line. */
#pragma once

#include "monitor/outputs/view/scene.h"
#include "monitor/outputs/view/terminal.h"

/* All zeroes is the finest scale. */
struct graph {
    int scale;

    /* As last drawn. A column's number is its start, divided by graph_column_ns(). */
    uint64_t last_column;
    int width;
};

/* The column that has `cursor_ns` in it is kept in sight and described, unless that is 0. */
void graph_draw(struct area area, struct graph *graph, const struct shown *shown,
                uint64_t cursor_ns);

uint64_t graph_column_ns(const struct graph *graph);

/* Shows more time in each column, or less if `steps` is negative. */
void graph_zoom(struct graph *graph, int steps);

/* The times between which a stream has a graph. */
uint64_t graph_start_ns(const struct shown *shown);
uint64_t graph_end_ns(const struct shown *shown);

/* A time in the column that is this far from the left. */
uint64_t graph_time_at(const struct graph *graph, int column);

/* A time in the nearest later (1) or earlier (-1) column with a drop, or NS_UNKNOWN. */
uint64_t graph_find_drop(const struct graph *graph, const struct shown *shown, uint64_t from_ns,
                         int direction);
