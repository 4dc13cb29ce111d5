/* The view's three tables. Each draws as many of its rows as its area has room for. */
#pragma once

#include "monitor/model/model.h"
#include "monitor/outputs/view/terminal.h"

/* A heading, and a row for each stream. The selected one is always among them. */
void tables_draw_streams(struct area area, const struct sample *sample, size_t selected);

/* A heading, and rows for now, each window and the whole run. */
void tables_draw_figures(struct area area, const struct stream *stream);

/* A heading, and the heaviest draws. */
void tables_draw_draws(struct area area, const struct stream *stream, bool timed);
