#include "monitor/outputs/view/streams.h"

#include "monitor/outputs/text.h"
#include "monitor/outputs/view/words.h"

#include <math.h>

#define SPAN_WIDTH 6
#define FIGURE_WIDTH_MIN 5
#define FIGURE_GAP 2
#define FIGURES_BEFORE_BARS 5
#define FULL_FIGURE_WIDTH 11
#define NAME_WIDTH 12
#define BAR_LABEL_WIDTH 14
#define BARS_WIDTH_MIN 28
#define BARS_WIDTH_FAIR 40
#define BARS_WIDTH_MAX 52

static const struct column columns[] = {
    {"PID", COLUMN_FIGURE, 5, 3, true},    {"NAME", COLUMN_TEXT, 15, 0, false},
    {"API", COLUMN_TEXT, 10, 6, true},     {"SIZE", COLUMN_FIGURE, 0, 7, true},
    {"FPS", COLUMN_FIGURE, 5, 0, false},   {"FRAME", COLUMN_FIGURE, 6, 2, false},
    {"GPU", COLUMN_FIGURE, 6, 2, false},   {"DROPS", COLUMN_FIGURE, 0, 1, false},
    {"CPU%", COLUMN_FIGURE, 0, 4, true},   {"MEM", COLUMN_FIGURE, 5, 5, true},
    {"GPU%", COLUMN_FIGURE, 0, 4, true},   {"VRAM", COLUMN_FIGURE, 5, 5, true},
    {"DRAWS", COLUMN_FIGURE, 0, 8, false}, {"RENDERER", COLUMN_TEXT, 16, 9, true},
};

static uint64_t key(const void *data, size_t index)
{
    return ((const struct scene *)data)->streams[index].surface;
}

static struct cell cell_ms(double ms)
{
    return cell_format(ms, "%.*fms", (ms < 99.95) + (ms < 0.995), ms);
}

static struct cell cell_bytes(double bytes)
{
    char text[WORDS_SIZE];

    return cell_format(bytes, "%s", words_for_bytes(bytes, text));
}

static void fill(const void *data, size_t index, struct cell *cell)
{
    const struct shown *const shown = &((const struct scene *)data)->streams[index];
    const struct stream *const stream = shown->stream;
    const double *const now = stream->now.value;
    const double alive = stream->ended ? NAN : 1;

    *cell++ = cell_count(known_count(stream->pid));
    *cell++ = cell_text(stream->name);
    *cell++ = cell_text(stream->device.api);
    *cell++ = cell_format(known_count(stream->display.width) * stream->display.height, "%ux%u",
                          stream->display.width, stream->display.height);
    *cell++ = stream->ended ? cell_format(-1, "ended") : cell_metric(METRIC_FPS, now[METRIC_FPS]);
    *cell++ = cell_ms(alive * now[METRIC_FRAME_MS]);
    *cell++ = cell_ms(alive * now[METRIC_GPU_MS]);
    *cell++ = cell_metric(METRIC_DROPPED, stream->all.value[METRIC_DROPPED]);
    *cell++ = cell_count(round(shown->usage.cpu_percent));
    *cell++ = cell_bytes(shown->usage.memory_bytes);
    *cell++ = cell_count(round(shown->usage.gpu.load_percent));
    *cell++ = cell_bytes(shown->usage.gpu.memory_bytes);
    *cell++ = cell_metric(METRIC_DRAWS, alive * now[METRIC_DRAWS]);
    *cell = cell_text(stream->device.renderer);
}

struct rows streams_rows(const struct scene *scene)
{
    return (struct rows){GRID_COLUMNS(columns), .natural = -1, .count = scene->count,
                         .data = scene,         .key = key,    .fill = fill};
}

static size_t span_count(const struct model_settings *settings)
{
    return settings->window_count + 2;
}

static const struct figures *span_figures(const struct stream *stream, size_t span)
{
    if (span == 0)
        return &stream->now;
    return span <= stream->settings->window_count ? &stream->windows[span - 1].figures
                                                  : &stream->all;
}

static const char *span_name(const struct stream *stream, size_t span, char text[METRIC_TEXT_SIZE])
{
    if (span == 0)
        return "now";
    return span <= stream->settings->window_count
               ? text_of_time(stream->settings->windows_ns[span - 1], text)
               : "all";
}

/* A figure that has no room is left out, not cut. */
static void put_field(struct area *line, int width, enum role role, const char *text)
{
    struct area field = take_left(line, width);

    if (field.width == width)
        terminal_write_right(&field, role, text);
}

static struct cell figure(const struct stream *stream, size_t span, enum metric metric)
{
    return cell_metric(metric, span_figures(stream, span)->value[metric]);
}

/* Takes its place off the area, unless that would leave less than `spared`. */
static bool draw_metric(struct area *area, const struct stream *stream, enum metric metric,
                        int spared)
{
    const size_t spans = span_count(stream->settings);
    struct cell cells[WINDOWS_MAX + 2];
    int width = clamp(terminal_width(metrics[metric].heading), FIGURE_WIDTH_MIN, INT16_MAX);

    for (size_t span = 0; span < spans; span++) {
        cells[span] = figure(stream, span, metric);
        width = clamp(terminal_width(cells[span].text), width, INT16_MAX);
    }
    if (width + FIGURE_GAP + spared > area->width)
        return false;

    struct area column = take_left(area, width + FIGURE_GAP);
    struct area line = take_top(&column, 1);
    terminal_write_right(&line, ROLE_ACCENT, metrics[metric].heading);
    for (size_t span = 0; span < spans; span++) {
        line = take_top(&column, 1);
        terminal_write_right(&line, cells[span].role, cells[span].text);
    }
    return true;
}

/*
 * The budget is a mark part of the way along, so that a bar can be seen to overrun it. The time
 * that was spent waiting is shaded.
 */
static void draw_bar(struct area line, const char *name, double ms, double waiting_ms,
                     double budget_ms)
{
    const struct glyphs *const glyphs = terminal_glyphs();
    const double busy_ms = ms - waiting_ms;
    const enum role role = busy_ms > 1.03 * budget_ms ? ROLE_BAD : ROLE_GOOD;
    char text[METRIC_TEXT_SIZE];
    struct area label = take_left(&line, BAR_LABEL_WIDTH);
    struct area parts[] = {take_left(&line, line.width * 3 / 4), line};
    const double cell_ms = budget_ms / parts[0].width;

    terminal_write(&label, ROLE_ACCENT, name);
    terminal_put(&label, ROLE_PLAIN, "%*s ms", BAR_LABEL_WIDTH - 7,
                 metric_format(METRIC_CPU_MS, ms, text));
    terminal_write(&parts[1], ROLE_ACCENT, glyphs->upright);
    for (int i = 0; i < 2; i++) {
        struct area ground = parts[i];
        const double shaded = fmin(round((ms - i * budget_ms) / cell_ms), ground.width);

        terminal_repeat(&ground, ROLE_FAINT, glyphs->shade, waiting_ms > 0 ? (int)shaded : 0);
        terminal_repeat(&ground, ROLE_FAINT, glyphs->track, i == 0 ? ground.width : 0);
        if (i == 0 || role == ROLE_BAD)
            terminal_bar(&parts[i], role, (busy_ms - i * budget_ms) / cell_ms / parts[i].width);
    }
}

static void draw_bars(struct area area, const struct stream *stream)
{
    const double *const value = recent_figures(stream)->value;
    const struct totals *const totals = &stream->windows[shortest_window(stream->settings)].totals;
    const double budget_ms = known_ms(stream->budget.ns);
    const double idle_ms =
        ns_to_ms((double)totals->sums.idle_ns / (double)totals->sums.split_frames);
    const double waiting_ms =
        idle_ms > 0.05 * value[METRIC_CPU_MS] ? fmin(idle_ms, value[METRIC_CPU_MS]) : 0;
    struct area line = take_top(&area, 1);

    line = take_left(&line, BAR_LABEL_WIDTH + (area.width - BAR_LABEL_WIDTH) * 3 / 4 + 3);
    terminal_write_right(&line, ROLE_ACCENT, "budget");
    draw_bar(take_top(&area, 1), "GPU", value[METRIC_GPU_MS], 0, budget_ms);
    draw_bar(take_top(&area, 1), "CPU", value[METRIC_CPU_MS], waiting_ms, budget_ms);
    line = take_top(&area, waiting_ms > 0);
    take_left(&line, 3);
    terminal_put(&line, ROLE_FAINT, "%*.2f ms %s waiting", BAR_LABEL_WIDTH - 7, waiting_ms,
                 terminal_glyphs()->shade);
}

int streams_figures_height(const struct scene *scene)
{
    return 1 + (int)span_count(scene->settings);
}

void streams_draw_figures(struct area area, const struct stream *stream)
{
    static const enum metric shown[] = {
        METRIC_FPS,     METRIC_FRAME_MS, METRIC_P99_MS, METRIC_LOW_1,
        METRIC_DROPPED, METRIC_MISSED,   METRIC_MAX_MS, METRIC_CPU_MS,
        METRIC_GPU_MS,  METRIC_LOW_0_1,  METRIC_FRAMES,
    };
    struct area labels = take_left(&area, SPAN_WIDTH);
    char name[METRIC_TEXT_SIZE];

    take_right(&area, 1);
    take_top(&labels, 1);
    for (size_t span = 0; span < span_count(stream->settings); span++) {
        struct area label = take_top(&labels, 1);

        terminal_put(&label, ROLE_ACCENT, " %s", span_name(stream, span, name));
    }
    for (size_t i = 0; i < sizeof shown / sizeof shown[0]; i++)
        if (!draw_metric(&area, stream, shown[i], i < FIGURES_BEFORE_BARS ? 0 : BARS_WIDTH_FAIR))
            break;
    if (area.width >= BARS_WIDTH_MIN) {
        take_left(&area, area.width >= BARS_WIDTH_FAIR ? 4 : 2);
        draw_bars(take_left(&area, BARS_WIDTH_MAX), stream);
    }
}

void streams_add_all_figures(struct prose *page, const struct stream *stream)
{
    struct area line = prose_line(page);
    char name[METRIC_TEXT_SIZE];

    take_left(&line, NAME_WIDTH);
    for (size_t span = 0; span < span_count(stream->settings); span++)
        put_field(&line, FULL_FIGURE_WIDTH, ROLE_ACCENT, span_name(stream, span, name));
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++) {
        line = prose_line(page);

        struct area label = take_left(&line, NAME_WIDTH);
        terminal_write(&label, ROLE_ACCENT, metrics[metric].heading);
        for (size_t span = 0; span < span_count(stream->settings); span++) {
            const struct cell cell = figure(stream, span, metric);

            put_field(&line, FULL_FIGURE_WIDTH, cell.role, cell.text);
        }
    }
}
