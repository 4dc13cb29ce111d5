/* The tabs that are tables. Their rows are good until the scene is next taken. */
#pragma once

#include "monitor/outputs/view/grid.h"
#include "monitor/outputs/view/prose.h"
#include "monitor/outputs/view/scene.h"
#include "monitor/outputs/view/words.h"
#include "monitor/program.h"

#include <stdio.h>

struct listing {
    struct rows rows;
    const char *excuse;      /* shown if there are no rows */
    char remark[WORDS_SIZE]; /* about all of them */
    void (*describe)(struct prose *page, const void *data, size_t index);
};

struct listing listing_of_ranking(const struct shown *shown, enum wire_subject subject);

struct listing listing_of_drops(const struct shown *shown);

/* The end of the output of `program`, which may be NULL. Only a `fresh` one is read again. */
struct listing listing_of_log(const struct program *program, bool fresh);

/* Its last lines, indented. */
void log_write_end(FILE *out, const struct program *program, size_t lines);
