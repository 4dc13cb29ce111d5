/* The terminal view: lays out a sample, and follows the user's keys. */
#pragma once

#include "monitor/model/model.h"
#include "monitor/program.h"
#include "monitor/silence.h"

struct view {
    bool has_keys; /* standard input is the terminal, and not the program's */
    bool picked;   /* the user chose a stream; otherwise the view follows the busiest */
    uint32_t surface;
};

/* What the view shows beside the figures. */
struct view_status {
    double hz;
    bool times_draws;
    const char *record_path; /* or NULL */
    bool record_failed;
    enum silence silence;
    const struct program *program;
};

bool view_is_possible(void);

/* Takes over the terminal. Notices wait until view_close() has given it back. */
bool view_open(struct view *view);
void view_close(void);

void view_draw(const struct view *view, const struct sample *sample,
               const struct view_status *status);

/* Acts on the keys that are waiting. Returns false if the user wants to leave. */
bool view_read_keys(struct view *view, const struct sample *sample);
