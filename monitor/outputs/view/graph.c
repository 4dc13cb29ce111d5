#include "monitor/outputs/view/graph.h"

#include <math.h>

#define AXIS_WIDTH 7

struct scale {
    int rows;
    int budget_row; /* counted from the bottom; the budget is at its middle */
    double row_ns;
    double budget_ns;
};

/*
 * The worst frame fits unless that would put the budget below the lowest row. There is always
 * room above the budget, so that a program which keeps to it gets a steady picture.
 */
static struct scale choose_scale(int rows, double budget, double worst_ns)
{
    const double top_ns = fmax(worst_ns, 1.5 * budget);
    const int budget_row = (int)fmax(0, floor(rows * budget / top_ns - 0.5));

    return (struct scale){rows, budget_row, budget / (budget_row + 0.5), budget};
}

static void draw_step(struct area plot, struct scale scale, int column, struct timeline_step step)
{
    const struct glyphs *const glyphs = terminal_glyphs();
    const double height = fmin((double)step.worst_ns / scale.row_ns, scale.rows);
    /* A long frame fills several steps, and is marked where it ends. */
    const bool bad = step.dropped || (double)step.worst_ns >= DROPPED_FOR_SURE * scale.budget_ns;
    int eighths = step.worst_ns > 0 ? (int)fmax(1, round(8 * height)) : 0;

    for (int row = scale.rows - 1; eighths > 0; row--, eighths -= 8)
        terminal_put(plot, row, column, bad ? ROLE_BAD : ROLE_GOOD, "%s",
                     glyphs->rising[eighths < 8 ? eighths : 8]);
    if (step.dropped)
        terminal_put(plot, scale.rows, column, ROLE_BAD, "^");
}

static void draw_axis(struct area area, struct scale scale)
{
    const struct glyphs *const glyphs = terminal_glyphs();

    for (int row = 0; row < scale.rows; row++) {
        const int line = scale.rows - row;
        const double ms = ns_to_ms((row + 0.5) * scale.row_ns);

        if (row == scale.budget_row || row == scale.rows - 1)
            terminal_put(area, line, 0, row == scale.budget_row ? ROLE_ACCENT : ROLE_PLAIN, "%*.1f",
                         AXIS_WIDTH - 1, ms);
        terminal_put(area, line, AXIS_WIDTH - 1, ROLE_PLAIN, "%s", glyphs->axis);
    }
    for (int column = AXIS_WIDTH; column < area.width; column++)
        terminal_put(area, scale.rows - scale.budget_row, column, ROLE_ACCENT, "%s", glyphs->line);
}

void graph_draw(struct area area, const struct stream *stream, uint64_t now_ns)
{
    static const char budget_label[] = " budget";
    const int label_width = (int)sizeof budget_label - 1;
    const int room = area.width - AXIS_WIDTH - label_width;
    const struct area plot = {area.top + 1, area.left + AXIS_WIDTH, area.height - 1,
                              room < TIMELINE_STEPS ? room : TIMELINE_STEPS};
    const uint64_t oldest = now_ns / TIMELINE_STEP_NS + 1 - (uint64_t)plot.width;
    double worst_ns = 0;

    if (plot.height < 2 || plot.width < 1)
        return;
    for (int column = 0; column < plot.width; column++)
        worst_ns = fmax(worst_ns,
                        (double)timeline_at(&stream->timeline, oldest + (uint64_t)column).worst_ns);

    const struct scale scale =
        choose_scale(plot.height - 1, budget_ns(stream->judge.budget), worst_ns);
    char worst[METRIC_TEXT_SIZE];
    int column = terminal_put(area, 0, 0, ROLE_STRONG, "Frame time");

    column =
        terminal_put(area, 0, column, ROLE_PLAIN, "  ms, slowest in each 0.1 s; worst here %s  ",
                     metric_format(METRIC_MAX_MS, worst_ns > 0 ? ns_to_ms(worst_ns) : NAN, worst));
    column = terminal_put(area, 0, column, ROLE_BAD, "^");
    terminal_put(area, 0, column, ROLE_PLAIN, " dropped");
    draw_axis(area, scale);
    terminal_put(area, scale.rows - scale.budget_row, area.width - label_width, ROLE_ACCENT, "%s",
                 budget_label);
    for (column = 0; column < plot.width; column++)
        draw_step(plot, scale, column, timeline_at(&stream->timeline, oldest + (uint64_t)column));
}
