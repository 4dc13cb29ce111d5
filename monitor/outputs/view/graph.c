#include "monitor/outputs/view/graph.h"

#include "monitor/outputs/view/words.h"

#include <math.h>
#include <stdio.h>

#define AXIS_WIDTH 7
#define WIDTH_MAX 1024
#define TIME_LABEL_SPACING 20

static const uint64_t steps_in_column[] = {1, 2, 5, 10, 20, 50, 100};
#define SCALES ((int)(sizeof steps_in_column / sizeof steps_in_column[0]))

uint64_t graph_column_ns(const struct graph *graph)
{
    return steps_in_column[graph->scale] * TIMELINE_STEP_NS;
}

void graph_zoom(struct graph *graph, int steps)
{
    graph->scale = clamp(graph->scale + steps, 0, SCALES - 1);
    graph->last_column = UINT64_MAX;
}

uint64_t graph_end_ns(const struct shown *shown)
{
    return shown->stream->ended ? shown->stream->latest.end_ns : shown->scene->now_ns;
}

uint64_t graph_start_ns(const struct shown *shown)
{
    const uint64_t end_ns = graph_end_ns(shown);

    return end_ns -
           min_u64(scene_elapsed_ns(shown->scene, end_ns), (TIMELINE_STEPS - 1) * TIMELINE_STEP_NS);
}

uint64_t graph_time_at(const struct graph *graph, int column)
{
    const uint64_t back = min_u64((uint64_t)(graph->width - 1 - column), graph->last_column);

    return (graph->last_column - back) * graph_column_ns(graph);
}

static struct timeline_step column_at(const struct graph *graph, const struct stream *stream,
                                      uint64_t number)
{
    const uint64_t steps = steps_in_column[graph->scale];

    return timeline_span(&stream->timeline, number * steps, steps);
}

uint64_t graph_find_drop(const struct graph *graph, const struct shown *shown, uint64_t from_ns,
                         int direction)
{
    const uint64_t column_ns = graph_column_ns(graph);
    const uint64_t first = graph_start_ns(shown) / column_ns;
    const uint64_t last = graph_end_ns(shown) / column_ns;

    for (uint64_t number = from_ns / column_ns + (uint64_t)direction;
         number >= first && number <= last; number += (uint64_t)direction)
        if (column_at(graph, shown->stream, number).dropped > 0)
            return number * column_ns;
    return NS_UNKNOWN;
}

/* Scrolls no further than it takes to keep the cursor in sight. */
static void place(struct graph *graph, uint64_t end_ns, uint64_t cursor_ns)
{
    const uint64_t cursor = cursor_ns / graph_column_ns(graph);
    const uint64_t margin = (uint64_t)graph->width / 8;

    if (cursor_ns == 0)
        graph->last_column = UINT64_MAX;
    else if (graph->last_column < cursor + margin)
        graph->last_column = cursor + margin;
    else
        graph->last_column =
            min_u64(graph->last_column, cursor + (uint64_t)graph->width - 1 - margin);
    graph->last_column = min_u64(graph->last_column, end_ns / graph_column_ns(graph));
}

struct scale {
    int budget_row; /* counted from the bottom; the budget is at its middle */
    double budget_ns;
    double factor; /* from one row to the next, above it */
};

/*
 * A line can only be drawn through the middle of a row, so the budget goes to the nearest, but not
 * into the lowest quarter. Above it the scale is logarithmic: beside a stall of seconds, a frame of
 * a few budgets must not look as if it were on time. There is always room above the budget, so that
 * a program which keeps to it gets a steady picture.
 */
static struct scale choose_scale(int rows, double budget, double worst_ns)
{
    const double top_ns = fmax(worst_ns, 1.5 * budget);
    const int budget_row = clamp((int)(rows * budget / top_ns), rows / 4, rows - 2);

    return (struct scale){budget_row, budget, pow(top_ns / budget, 1 / (rows - budget_row - 0.5))};
}

static double rows_for(struct scale scale, double ns)
{
    const double budgets = ns / scale.budget_ns;

    return fmin(budgets, 1) * (scale.budget_row + 0.5) + log(fmax(budgets, 1)) / log(scale.factor);
}

static void draw_axis(struct area axis, struct scale scale)
{
    for (int row = 0; row < axis.height; row++) {
        const int rise = row - scale.budget_row;
        const double ms =
            ns_to_ms(scale.budget_ns) *
            (rise > 0 ? pow(scale.factor, rise) : (row + 0.5) / (scale.budget_row + 0.5));
        const bool labelled = rise % (axis.height > 8 ? 3 : 2) == 0;
        const enum role role = row == scale.budget_row ? ROLE_ACCENT : ROLE_FAINT;
        struct area line = row_of(axis, axis.height - 1 - row);

        if (labelled)
            terminal_put(&line, role, "%*.*f%s", AXIS_WIDTH - 1, ms < 999, ms,
                         terminal_glyphs()->tick);
        else
            terminal_write_right(&line, role, terminal_glyphs()->upright);
    }
}

static void draw_column(struct area column, struct scale scale, struct timeline_step step,
                        bool at_cursor)
{
    const struct glyphs *const glyphs = terminal_glyphs();
    struct area mark = take_bottom(&column, 1);
    struct area budget = row_of(column, column.height - 1 - scale.budget_row);
    const double height = rows_for(scale, (double)step.worst_ns) / column.height;
    /* A long frame fills several columns, and is marked where it ends. */
    const bool bad =
        step.dropped > 0 || (double)step.worst_ns >= DROPPED_FOR_SURE * scale.budget_ns;
    const enum role role = at_cursor ? ROLE_STRONG : bad ? ROLE_BAD : ROLE_GOOD;

    for (int row = 0; at_cursor && row < column.height; row++) {
        struct area cell = row_of(column, row);

        terminal_write(&cell, ROLE_STRONG, glyphs->upright);
    }
    /* Only the overrun has the colour of a drop, and the budget line stays in sight across it. */
    const int filled = terminal_pillar(column, role, height);
    if (filled > scale.budget_row)
        terminal_repeat(&budget, role + ROLE_INVERSE, glyphs->line, 1);
    if (filled >= scale.budget_row && role == ROLE_BAD)
        terminal_pillar(take_bottom(&column, scale.budget_row), ROLE_GOOD, 1);
    if (step.dropped > 0)
        terminal_repeat(&mark, at_cursor ? ROLE_BAD + ROLE_INVERSE : ROLE_BAD, glyphs->up, 1);
    else if (at_cursor)
        terminal_repeat(&mark, ROLE_STRONG + ROLE_INVERSE, glyphs->upright, 1);
}

/* How long before now the column begins that is this far from the right edge. */
static double ago_s(const struct graph *graph, const struct scene *scene, int columns)
{
    const uint64_t column_ns = graph_column_ns(graph);

    return ns_to_s(scene_ago_ns(scene, (graph->last_column + 1) * column_ns) +
                   (uint64_t)columns * column_ns);
}

static void put_ago(struct area *line, int width, double seconds)
{
    const bool minutes = seconds >= 999.5;

    terminal_put(line, ROLE_FAINT, "%*.*f%c", width - 1, seconds < 99.95,
                 -seconds / (minutes ? 60 : 1), minutes ? 'm' : 's');
}

static void draw_times(struct area line, const struct graph *graph, const struct scene *scene)
{
    for (int back = TIME_LABEL_SPACING; back < line.width - 2; back += TIME_LABEL_SPACING) {
        struct area rest = line;

        take_left(&rest, line.width - 2 - back);
        put_ago(&rest, 1, ago_s(graph, scene, back));
    }
}

/* The foot of the graph, with the times of its ends. */
static void draw_ground(struct area line, const struct graph *graph, const struct scene *scene)
{
    const struct glyphs *const glyphs = terminal_glyphs();
    struct area corner = take_left(&line, AXIS_WIDTH);

    terminal_write_right(&corner, ROLE_FAINT, glyphs->corner);
    put_ago(&corner, corner.width, ago_s(graph, scene, graph->width));
    terminal_repeat(&line, ROLE_FAINT, glyphs->line, graph->width);
    take_left(&line, 1);
    if (ago_s(graph, scene, 0) > 0)
        put_ago(&line, 1, ago_s(graph, scene, 0));
    else
        terminal_write(&line, ROLE_FAINT, "now");
}

static void draw_legend(struct area line, const struct graph *graph, const struct stream *stream,
                        uint64_t worst_ns)
{
    char text[WORDS_SIZE];
    const double column_s = ns_to_s(graph_column_ns(graph));

    terminal_write(&line, ROLE_STRONG, " Frame ms");
    terminal_put(&line, ROLE_PLAIN, ", worst per %g s; peak %s  ", column_s,
                 words_for_ms(worst_ns > 0 ? worst_ns : NS_UNKNOWN, text));
    terminal_write(&line, ROLE_BAD, terminal_glyphs()->up);
    terminal_put(&line, ROLE_PLAIN, " dropped: %s", words_for_evidence(stream, text));
}

static void draw_reading(struct area line, const struct graph *graph, const struct shown *shown,
                         uint64_t cursor_ns)
{
    const uint64_t column_ns = graph_column_ns(graph);
    const uint64_t from_ns = cursor_ns / column_ns * column_ns;
    const struct timeline_step step = column_at(graph, shown->stream, cursor_ns / column_ns);
    const struct frame *const drop =
        timeline_worst_drop(&shown->stream->timeline, from_ns, from_ns + column_ns);
    char text[WORDS_SIZE];

    terminal_put(
        &line, ROLE_STRONG, " At %s",
        words_for_clock(scene_elapsed_ns(shown->scene, drop ? drop->end_ns : cursor_ns), text));
    terminal_write(&line, ROLE_PLAIN, "  ");
    if (step.dropped > 0)
        terminal_put(&line, ROLE_BAD, "%u dropped  ", step.dropped);
    if (drop != NULL && drop->interval_ns == step.worst_ns)
        terminal_put(&line, ROLE_PLAIN, "worst %s", words_for_drop(drop, text));
    else if (step.worst_ns > 0)
        terminal_put(&line, ROLE_PLAIN, "worst %s ms", words_for_ms(step.worst_ns, text));
    else
        terminal_write(&line, ROLE_PLAIN, "no frame");
}

void graph_draw(struct area area, struct graph *graph, const struct shown *shown,
                uint64_t cursor_ns)
{
    static const char budget_label[] = " budget";
    const struct glyphs *const glyphs = terminal_glyphs();
    const struct area title = take_top(&area, 1);

    area = take_left(&area, WIDTH_MAX);

    struct area times = take_bottom(&area, area.height > 8);
    struct area ground = row_of(area, area.height - 1);
    struct area axis = take_left(&area, AXIS_WIDTH);
    const struct area labels = take_right(&area, sizeof budget_label);
    struct area plot = area;
    struct timeline_step steps[WIDTH_MAX];
    uint64_t worst_ns = 0;

    if (plot.height < 2 || plot.width < 1)
        return;
    graph->width = plot.width;
    place(graph, graph_end_ns(shown), cursor_ns);

    const uint64_t first = graph->last_column + 1 - (uint64_t)plot.width;
    for (int i = 0; i < plot.width; i++) {
        steps[i] = column_at(graph, shown->stream, first + (uint64_t)i);
        worst_ns = steps[i].worst_ns > worst_ns ? steps[i].worst_ns : worst_ns;
    }

    const int rows = plot.height - 1;
    const struct scale scale =
        choose_scale(rows, (double)shown->stream->budget.ns, (double)worst_ns);
    struct area budget = row_of(plot, rows - 1 - scale.budget_row);
    struct area label = row_of(labels, rows - 1 - scale.budget_row);

    if (cursor_ns != 0)
        draw_reading(title, graph, shown, cursor_ns);
    else
        draw_legend(title, graph, shown->stream, worst_ns);
    draw_axis(take_top(&axis, rows), scale);
    draw_ground(ground, graph, shown->scene);
    terminal_repeat(&budget, ROLE_ACCENT, glyphs->line, budget.width);
    terminal_write(&label, ROLE_ACCENT, budget_label);
    take_left(&times, plot.left - times.left);
    draw_times(take_left(&times, plot.width), graph, shown->scene);
    terminal_target(plot, INPUT_GRAPH, 0);
    for (int i = 0; i < graph->width; i++)
        draw_column(take_left(&plot, 1), scale, steps[i],
                    cursor_ns != 0 && first + (uint64_t)i == cursor_ns / graph_column_ns(graph));
}
