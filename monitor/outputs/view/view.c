#include "monitor/outputs/view/view.h"

#include "monitor/escape.h"
#include "monitor/notice.h"
#include "monitor/outputs/view/graph.h"
#include "monitor/outputs/view/tables.h"

#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#define LOG_TAIL_SIZE 2048
#define STALL_NS NS_PER_S

bool view_is_possible(void)
{
    return terminal_is_capable();
}

bool view_open(struct view *view)
{
    *view = (struct view){.has_keys = isatty(STDIN_FILENO)};
    if (!terminal_open())
        return false;
    notice_hold(true);
    return true;
}

void view_close(void)
{
    terminal_close();
    notice_hold(false);
}

static int clamp(int value, int low, int high)
{
    if (value > high)
        value = high;
    return value < low ? low : value;
}

/* Cuts rows off the top of an area, as far as it has them. */
static struct area take_rows(struct area *rest, int rows)
{
    struct area taken = *rest;

    taken.height = clamp(rows, 0, rest->height);
    rest->top += taken.height;
    rest->height -= taken.height;
    return taken;
}

static size_t selection(const struct view *view, const struct sample *sample)
{
    for (size_t i = 0; view->picked && i < sample->stream_count; i++)
        if (sample->streams[i]->surface == view->surface)
            return i;
    return 0;
}

static void draw_title(struct area area, const struct sample *sample,
                       const struct view_status *status)
{
    const struct budget budget = sample->settings->budget;
    char path[ESCAPED_SIZE];
    int column = terminal_put(area, 0, 0, ROLE_STRONG, "rendertop");

    column =
        terminal_put(area, 0, column, ROLE_PLAIN, "  %g %s (%s)  budget %.2f ms  sampling %g Hz  ",
                     budget.hz, budget.source == BUDGET_TARGET ? "FPS" : "Hz",
                     budget_source_name(budget), ns_to_ms(budget_ns(budget)), status->hz);
    if (status->record_path != NULL)
        terminal_put(area, 0, column, ROLE_BAD, "%s %s %s", terminal_glyphs()->dot,
                     status->record_failed ? "STOPPED" : "REC",
                     escape_for_terminal(basename(status->record_path), path));
}

/* The most pressing thing to know about the stream, or else its renderer. */
static void draw_state(struct area area, const struct stream *stream, uint64_t now_ns)
{
    const struct frame *const drop = &stream->latest_drop;
    char renderer[ESCAPED_SIZE];
    int column = 1;

    if (stream->lost > 0)
        column = terminal_put(area, 0, column, ROLE_BAD, "%" PRIu64 " frames not received. ",
                              stream->lost);
    if (stream->ended)
        column = terminal_put(area, 0, column, ROLE_STRONG, "Ended. ");
    else if (now_ns > stream->latest.end_ns + STALL_NS)
        column = terminal_put(area, 0, column, ROLE_BAD, "No frames for %.0f s. ",
                              ns_to_s(now_ns - stream->latest.end_ns));
    if (drop->dropped)
        column = terminal_put(area, 0, column, ROLE_PLAIN, "Last drop: %.1f ms, %.0f s ago. ",
                              ns_to_ms((double)drop->interval_ns),
                              now_ns > drop->end_ns ? ns_to_s(now_ns - drop->end_ns) : 0);
    terminal_put(area, 0, column, ROLE_PLAIN, "%s",
                 escape_for_terminal(stream->device.renderer, renderer));
}

static void draw_streams(struct area rest, const struct view *view, const struct sample *sample,
                         const struct view_status *status)
{
    const size_t selected = selection(view, sample);
    const struct stream *const stream = sample->streams[selected];
    const int listed = clamp((int)sample->stream_count, 1, rest.height / 7);

    tables_draw_streams(take_rows(&rest, 1 + listed), sample, selected);
    draw_state(take_rows(&rest, 1), stream, sample->now_ns);
    tables_draw_figures(take_rows(&rest, 3 + (int)sample->settings->window_count), stream);
    if (rest.height >= 16)
        take_rows(&rest, 1);
    if (rest.height >= 7)
        graph_draw(take_rows(&rest, clamp(rest.height * 4 / 7, 4, 18)), stream, sample->now_ns);
    tables_draw_draws(rest, stream, status->times_draws);
}

/* A program that shows nothing has often said why. */
static void draw_log(struct area area, const struct program *program)
{
    char tail[LOG_TAIL_SIZE];
    char text[ESCAPED_SIZE];
    int lines = 0;

    program_read_log(program, tail, sizeof tail);
    for (const char *c = tail; *c != '\0'; c++)
        lines += *c == '\n' || c[1] == '\0';
    if (lines == 0)
        return;
    terminal_put(take_rows(&area, 1), 0, 1, ROLE_STRONG,
                 "The program's output, in %s:", escape_for_terminal(program->log_path, text));

    char *rest = tail;
    for (int row = lines > area.height ? area.height - lines : 0; rest != NULL; row++)
        terminal_put(area, row, 1, ROLE_PLAIN, "%s",
                     escape_for_terminal(strsep(&rest, "\n"), text));
}

static void draw_silence(struct area rest, const struct view_status *status)
{
    take_rows(&rest, 1);
    if (status->silence == SILENCE_NONE)
        terminal_put(take_rows(&rest, 1), 0, 1, ROLE_PLAIN, "No window is presenting frames.");
    for (const char *const *line = silence_explanation(status->silence); *line != NULL; line++)
        terminal_put(take_rows(&rest, 1), 0, 1, ROLE_PLAIN, "%s", *line);
    take_rows(&rest, 1);
    draw_log(rest, status->program);
}

static void draw_footer(struct area area, const struct view *view, const struct sample *sample)
{
    int column = terminal_put(area, 0, 1, ROLE_STRONG, "%s", view->has_keys ? "q" : "Ctrl-C");

    column = terminal_put(area, 0, column, ROLE_PLAIN, " quit  ");
    if (sample->stream_count > 1 && view->has_keys) {
        column = terminal_put(area, 0, column, ROLE_STRONG, "Up Down");
        terminal_put(area, 0, column, ROLE_PLAIN, " pick one of %zu windows", sample->stream_count);
    }
}

void view_draw(const struct view *view, const struct sample *sample,
               const struct view_status *status)
{
    const char *const message = notice_latest();
    struct area rest = terminal_begin();

    draw_title(take_rows(&rest, 1), sample, status);

    const int message_rows = clamp(((int)strlen(message) + rest.width - 1) / rest.width, 0, 2);
    const struct area body = take_rows(&rest, rest.height - 1 - message_rows);
    if (sample->stream_count > 0)
        draw_streams(body, view, sample, status);
    else
        draw_silence(body, status);
    for (int row = 0; row < message_rows; row++)
        terminal_put(take_rows(&rest, 1), 0, 0, ROLE_BAD, "%s",
                     message + (ptrdiff_t)row * rest.width);
    draw_footer(rest, view, sample);
    terminal_show();
}

bool view_read_keys(struct view *view, const struct sample *sample)
{
    const size_t count = sample->stream_count;
    enum key key;

    while (view->has_keys && (key = terminal_key()) != KEY_IS_NONE) {
        if (key == KEY_IS_QUIT)
            return false;
        if (key != KEY_IS_OTHER && count > 0) {
            const size_t step = key == KEY_IS_NEXT ? 1 : count - 1;

            view->surface = sample->streams[(selection(view, sample) + step) % count]->surface;
            view->picked = true;
        }
    }
    return true;
}
