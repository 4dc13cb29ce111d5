#include "monitor/outputs/view/tables.h"

#include "monitor/escape.h"
#include "monitor/outputs/text.h"

#include <math.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* A metric's column, with a space before it. */
#define METRIC_WIDTH 9

static void put_heading_bar(struct area area)
{
    for (int column = 0; column < area.width; column++)
        terminal_put(area, 0, column, ROLE_HEADING, " ");
}

/* The part of an area that ends before a column, to cut a name short there. */
static struct area up_to(struct area area, int column)
{
    area.width = column < area.width ? column : area.width;
    return area;
}

/* A figure is left out rather than cut short, which would make it another figure. */
static int put_cell(struct area area, int row, int column, enum role role, const char *text)
{
    if (column + METRIC_WIDTH > area.width)
        return area.width;
    return terminal_put(area, row, column, role, " %*s", METRIC_WIDTH - 1, text);
}

static int put_metric(struct area area, int row, int column, enum role role, enum metric metric,
                      const struct figures *figures)
{
    const double value = figures->value[metric];
    char text[METRIC_TEXT_SIZE];

    return put_cell(area, row, column, metric == METRIC_DROPPED && value > 0 ? ROLE_BAD : role,
                    metric_format(metric, value, text));
}

static void put_headings(struct area area, int column, enum role role, const enum metric *shown,
                         size_t count)
{
    for (size_t i = 0; i < count; i++)
        column = put_cell(area, 0, column, role, metrics[shown[i]].heading);
}

void tables_draw_streams(struct area area, const struct sample *sample, size_t selected)
{
    enum {
        NAME = 9,
        API = 27,
        FIGURES = 35
    };
    static const enum metric shown[] = {METRIC_FPS, METRIC_FRAME_MS, METRIC_GPU_MS, METRIC_DRAWS,
                                        METRIC_DROPPED};
    const size_t room = area.height > 1 ? (size_t)area.height - 1 : 0;
    const size_t first = selected >= room ? selected + 1 - room : 0;
    char text[ESCAPED_SIZE];

    put_heading_bar(area);
    terminal_put(area, 0, 0, ROLE_HEADING, "%*s %-*sAPI", NAME - 1, "PID", API - NAME, "NAME");
    put_headings(area, FIGURES, ROLE_HEADING, shown, COUNT_OF(shown));
    for (size_t i = first; i < sample->stream_count && i < first + room; i++) {
        const struct stream *const stream = sample->streams[i];
        const enum role role = i == selected ? ROLE_STRONG : ROLE_PLAIN;
        const int row = (int)(i - first) + 1;
        int column = FIGURES;

        terminal_put(area, row, 0, role, "%c%*u", i == selected ? '>' : ' ', NAME - 2, stream->pid);
        terminal_put(up_to(area, API - 1), row, NAME, role, "%s",
                     escape_for_terminal(stream->name, text));
        terminal_put(up_to(area, FIGURES), row, API, role, "%s",
                     escape_for_terminal(stream->device.api, text));
        for (size_t m = 0; m < COUNT_OF(shown); m++)
            column = put_metric(area, row, column, role, shown[m],
                                shown[m] == METRIC_DROPPED ? &stream->all : &stream->now);
    }
}

static const enum metric figure_columns[] = {
    METRIC_FPS,     METRIC_FRAME_MS, METRIC_P99_MS, METRIC_LOW_1,   METRIC_CPU_MS, METRIC_GPU_MS,
    METRIC_DROPPED, METRIC_MISSED,   METRIC_MAX_MS, METRIC_LOW_0_1, METRIC_FRAMES,
};

#define SPAN_WIDTH 8

static void put_figures(struct area area, int row, enum role role, const char *span,
                        const struct figures *figures)
{
    int column = SPAN_WIDTH;

    terminal_put(up_to(area, SPAN_WIDTH), row, 1, role, "%s", span);
    for (size_t m = 0; m < COUNT_OF(figure_columns); m++)
        column = put_metric(area, row, column, role, figure_columns[m], figures);
}

void tables_draw_figures(struct area area, const struct stream *stream)
{
    char span[METRIC_TEXT_SIZE];
    int row = 1;

    put_headings(area, SPAN_WIDTH, ROLE_ACCENT, figure_columns, COUNT_OF(figure_columns));
    put_figures(area, row++, ROLE_STRONG, "now", &stream->now);
    for (size_t i = 0; i < stream->settings->window_count; i++)
        put_figures(area, row++, ROLE_PLAIN, text_of_time(stream->settings->windows_ns[i], span),
                    &stream->windows[i].figures);
    put_figures(area, row, ROLE_PLAIN, "all", &stream->all);
}

static const char *why_no_draws(const struct stream *stream, bool timed)
{
    if (stream->device.timer == WIRE_TIMER_NONE)
        return "This driver has no GPU timers, so draws cannot be timed.";
    return timed ? "No draw has been timed yet." : "Draw timing is off.";
}

static const char *count_text(uint32_t count, char text[METRIC_TEXT_SIZE])
{
    return metric_format(METRIC_FRAMES, count != 0 ? (double)count : NAN, text);
}

void tables_draw_draws(struct area area, const struct stream *stream, bool timed)
{
    enum {
        BAR = 10,
        BAR_WIDTH = 8,
        CALL = 19
    };
    const struct ranking *const draws = &stream->rankings.of[WIRE_OF_DRAW];
    const int numbers = CALL + (area.width >= 120 ? 46 : 21);
    const int pass = numbers + 3 * METRIC_WIDTH + 2;
    char text[ESCAPED_SIZE];

    put_heading_bar(area);
    put_cell(area, 0, 0, ROLE_HEADING, metrics[METRIC_GPU_MS].heading);
    terminal_put(area, 0, CALL, ROLE_HEADING, "HEAVIEST CALLS");
    put_cell(area, 0, numbers, ROLE_HEADING, "vertices");
    put_cell(area, 0, numbers + METRIC_WIDTH, ROLE_HEADING, "program");
    put_cell(area, 0, numbers + 2 * METRIC_WIDTH, ROLE_HEADING, "samples");
    terminal_put(area, 0, pass, ROLE_HEADING, "PASS");
    if (draws->count == 0)
        terminal_put(area, 1, 1, ROLE_PLAIN, "%s", why_no_draws(stream, timed));

    for (size_t i = 0; i < draws->count && (int)i + 1 < area.height; i++) {
        const struct ranked *const draw = draws->rows[i];
        const int row = (int)i + 1;
        int column = numbers;

        put_cell(area, row, 0, ROLE_PLAIN,
                 metric_format(METRIC_GPU_MS, ns_to_ms((double)draw->typical_ns), text));
        terminal_put_bar(area, row, BAR, ROLE_ACCENT, BAR_WIDTH,
                         (double)draw->typical_ns / (double)draws->rows[0]->typical_ns);
        terminal_put(up_to(area, numbers), row, CALL, ROLE_PLAIN, "%s",
                     escape_for_terminal(draw->latest.call, text));
        column = put_cell(area, row, column, ROLE_PLAIN, count_text(draw->latest.count, text));
        column = put_cell(area, row, column, ROLE_PLAIN, count_text(draw->latest.program, text));
        put_cell(area, row, column, ROLE_PLAIN, count_text((uint32_t)draw->samples, text));
        terminal_put(area, row, pass, ROLE_PLAIN, "%s",
                     escape_for_terminal(draw->latest.pass, text));
    }
}
