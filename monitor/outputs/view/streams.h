/* The table of streams, and the selected one's figures with their bars. */
#pragma once

#include "monitor/outputs/view/grid.h"
#include "monitor/outputs/view/prose.h"
#include "monitor/outputs/view/scene.h"

struct rows streams_rows(const struct scene *scene);

/* A heading, and rows for now, each window and the whole run. */
int streams_figures_height(const struct scene *scene);
void streams_draw_figures(struct area area, const struct stream *stream);

/* Every metric, a line each. */
void streams_add_all_figures(struct prose *page, const struct stream *stream);
