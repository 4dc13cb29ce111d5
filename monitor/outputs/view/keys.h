/* Between the parts of the view: what the keys are for at the moment, and how they are shown. */
#pragma once

#include "monitor/outputs/view/prose.h"
#include "monitor/outputs/view/view.h"

/* The program's output stands in for the tabs until there is a stream. */
static inline enum tab tab_in_sight(const struct view *view)
{
    return view->shown != NULL ? view->tab : TAB_LOG;
}

static inline bool tab_is_table(enum tab tab)
{
    return tab != TAB_HISTOGRAM && tab != TAB_INFO;
}

static inline bool arrows_pick_streams(const struct view *view)
{
    return view->scene.count > 1 && !view->in_tab && !view->helping;
}

/* The keys of most use at the moment, as many as fit; or the prompt. */
void keys_draw_footer(struct area line, const struct view *view);

void keys_add_help(struct prose *page, const struct view *view);
