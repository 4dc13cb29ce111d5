/* The kinds of capture that can be read: what their columns are called, and what they mean. */
#pragma once

#include "monitor/outputs/row.h"
#include "monitor/sources/table.h"

/* A file's time 0 on the model's clock. Frames can come a little before it. */
#define LAYOUT_ORIGIN_NS (1000000 * NS_PER_S)

enum layout_kind {
    LAYOUT_RENDERTOP, /* or any file with an interval_ms column */
    LAYOUT_PRESENTMON,
    LAYOUT_MANGOHUD,
};

struct layout {
    enum layout_kind kind;
    int at[COLUMN_COUNT]; /* where the file has each column of a recording */
    int name_at;
    int api_at;
    double interval_unit_ns; /* 0 until a row of MangoHud's has shown it */
    double time_unit_ns;
    bool times_presents_from_start; /* so a row's present call lies in the next row's interval */
    bool started;
    double time_zero_ns;
};

/* What a stream's next row is read against. All zeroes is before its first. */
struct layout_memory {
    uint64_t rows;
    uint64_t next_index;
    uint64_t end_ns;
    uint64_t present_ns;
};

/* For table_open(). */
bool layout_is_header(struct table *table);
#define LAYOUT_WANTED "header with interval_ms, MsBetweenPresents, FrameTime, or fps and frametime"

struct layout layout_of(struct table *table);

/* Reads the table's row. If the table has failed after that, the frame means nothing. */
struct frame layout_read_frame(struct layout *layout, struct table *table,
                               struct layout_memory *memory);

/* A cell in milliseconds, or NS_UNKNOWN. */
uint64_t layout_read_ms(struct table *table, int column);

/* A whole number that every frame has, if the file has the column; otherwise NaN. */
double layout_read_id(struct table *table, int column, double high);

/* "rendertop", "presentmon" or "mangohud". */
const char *layout_name(enum layout_kind kind);
