#include "monitor/outputs/view/verdict.h"

#include "monitor/escape.h"
#include "monitor/outputs/text.h"
#include "monitor/outputs/view/listing.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#define STALL_NS NS_PER_S
#define SUMMARY_STREAMS 4
#define SUMMARY_DRAW_LENGTH 60
#define LAST_LINES 5

static void put_word(struct area *line, enum role role, const char *word)
{
    take_left(line, 1);
    terminal_put(line, role + ROLE_INVERSE, " %s ", word);
    take_left(line, 1);
}

static bool is_too_slow(const struct figures *figures)
{
    return figures->value[METRIC_DROPPED] > 1 &&
           2 * figures->value[METRIC_DROPPED] > figures->value[METRIC_FRAMES];
}

static void put_speed(struct area *line, const struct figures *figures)
{
    const char *const limiter = figures->limiter == LIMITER_CAP ? "a frame cap"
                                : figures->limiter == LIMITER_PRESENT
                                    ? "presenting"
                                    : limiter_name(figures->limiter);
    char text[METRIC_TEXT_SIZE];

    terminal_put(line, ROLE_STRONG, "%s FPS",
                 metric_format(METRIC_FPS, figures->value[METRIC_FPS], text));
    if (limiter != NULL) {
        terminal_write(line, ROLE_PLAIN, ", limited by ");
        terminal_write(line, ROLE_STRONG, limiter);
    }
    terminal_write(line, ROLE_PLAIN, ". ");
}

static void draw_pace(struct area line, const struct stream *stream)
{
    const struct figures *const recent = recent_figures(stream);
    const size_t longest = longest_window(stream->settings);
    const double *const lately = stream->windows[longest].figures.value;
    char span[METRIC_TEXT_SIZE];

    if (is_too_slow(recent))
        put_word(&line, ROLE_BAD, "TOO SLOW");
    else if (lately[METRIC_DROPPED] > 0)
        put_word(&line, ROLE_WARNING, "HITCHING");
    else
        put_word(&line, ROLE_GOOD, "SMOOTH");
    put_speed(&line, recent);
    if (lately[METRIC_DROPPED] > 0)
        terminal_put(&line, ROLE_BAD, "%.0f of %.0f frames dropped", lately[METRIC_DROPPED],
                     fmax(lately[METRIC_FRAMES], lately[METRIC_DROPPED]));
    else
        terminal_write(&line, ROLE_PLAIN, "No frame dropped");
    terminal_put(&line, ROLE_PLAIN, " in %s.",
                 text_of_time(stream->settings->windows_ns[longest], span));
}

static void draw_state(struct area line, const struct shown *shown)
{
    const struct stream *const stream = shown->stream;
    const uint64_t idle_ns = scene_ago_ns(shown->scene, stream->latest.end_ns);

    if (stream->ended) {
        put_word(&line, ROLE_STRONG, "ENDED");
        put_speed(&line, &stream->all);
        terminal_put(&line, ROLE_PLAIN, "%.0f of %.0f frames dropped in all.",
                     stream->all.value[METRIC_DROPPED], stream->all.value[METRIC_FRAMES]);
    } else if (stream->latest.end_ns != 0 && idle_ns > STALL_NS) {
        put_word(&line, ROLE_WARNING, "STALLED");
        terminal_put(&line, ROLE_STRONG, "No frames for %.0f s.", floor(ns_to_s(idle_ns)));
        terminal_write(&line, ROLE_PLAIN, " It may be loading, hidden, idle or stuck.");
    } else if (isnan(stream->all.value[METRIC_FRAME_MS])) {
        put_word(&line, ROLE_STRONG, "WAITING");
        terminal_write(&line, ROLE_PLAIN, "There is no frame time yet.");
    } else {
        draw_pace(line, stream);
    }
}

static void draw_last_drop(struct area line, const struct shown *shown,
                           const struct figures *lately)
{
    const struct frame *const drop = timeline_drop(&shown->stream->timeline, 0);
    char text[WORDS_SIZE];

    terminal_put(&line, ROLE_PLAIN, "Last drop %.0f s ago: ",
                 floor(ns_to_s(scene_ago_ns(shown->scene, drop->end_ns))));
    terminal_write(&line, ROLE_STRONG, words_for_drop(drop, text));

    /* One drop need not be typical. */
    static const char label[] = ". Causes: ";
    if (lately->value[METRIC_DROPPED] > 1 && words_for_causes(lately, text)[0] != '\0' &&
        strlen(label) + strlen(text) <= (size_t)line.width)
        terminal_put(&line, ROLE_PLAIN, "%s%s", label, text);
}

/* If no frame is late, or the GPU is too slow for all, the heaviest draw says more than a drop. */
static void draw_blame(struct area line, const struct shown *shown)
{
    static const char label[] = "Heaviest draw: ";
    const struct stream *const stream = shown->stream;
    const struct figures *const recent = recent_figures(stream);
    const struct figures *const lately =
        stream->ended ? &stream->all : &stream->windows[longest_window(stream->settings)].figures;
    const bool has_drop = timeline_drop_count(&stream->timeline) > 0;
    const bool steady = !has_drop || lately->value[METRIC_DROPPED] == 0 ||
                        (recent->limiter == LIMITER_GPU && is_too_slow(recent));
    char text[WORDS_SIZE];

    take_left(&line, 1);
    if (steady && words_for_heaviest(stream, line.width - (int)strlen(label), text) != NULL) {
        terminal_write(&line, ROLE_PLAIN, label);
        terminal_write(&line, ROLE_STRONG, text);
    } else if (has_drop) {
        draw_last_drop(line, shown, lately);
    }
}

static void add_notes(struct prose *page, const struct stream *stream)
{
    char text[WORDS_SIZE];

    if (stream->lost > 0) {
        snprintf(text, sizeof text,
                 "%" PRIu64 " frames were not received. They are in no figure, and are not drops.",
                 stream->lost);
        prose_text(page, NULL, ROLE_WARNING, text);
    }
    if (stream->hint[0] != '\0')
        prose_text(page, NULL, ROLE_WARNING, stream->hint);
    if (stream->device.frame_end > WIRE_BOUNDARY_SWAP) {
        snprintf(text, sizeof text, "A frame ends at each %s, not at a swap (see --frame-end).",
                 boundary_names[stream->device.frame_end]);
        prose_text(page, NULL, ROLE_PLAIN, text);
    }
    if (stream->device.timer == WIRE_TIMER_NONE && stream->device.api[0] != '\0' &&
        isnan(stream->all.value[METRIC_GPU_MS]))
        prose_text(page, NULL, ROLE_PLAIN, "GPU time is unknown: the driver has no GPU timers.");
}

void verdict_draw(struct area *rest, const struct shown *shown)
{
    draw_state(take_top(rest, 1), shown);
    draw_blame(take_top(rest, 1), shown);

    struct prose notes = {.area = *rest};
    add_notes(&notes, shown->stream);
    take_top(rest, notes.length);
}

static void write_stream(FILE *out, const struct stream *stream)
{
    static const enum metric shown[] = {METRIC_FRAMES, METRIC_FPS,    METRIC_LOW_1,
                                        METRIC_P99_MS, METRIC_GPU_MS, METRIC_DROPPED};
    const struct frame *const worst = timeline_worst_drop(&stream->timeline, 0, UINT64_MAX);
    char words[WORDS_SIZE];
    char text[ESCAPED_SIZE];

    fprintf(out, "%s (pid %u), against %s\n", escape_for_terminal(stream->name, text), stream->pid,
            budget_describe(stream->budget, words));
    for (size_t m = 0; m < sizeof shown / sizeof shown[0]; m++)
        fprintf(out, "  %s %s", metrics[shown[m]].heading,
                metric_format(shown[m], stream->all.value[shown[m]], text));
    fputc('\n', out);
    if (words_for_causes(&stream->all, words)[0] != '\0')
        fprintf(out, "  causes: %s\n", words);
    if (worst != NULL)
        fprintf(out, "  longest drop: %s\n",
                escape_for_terminal(words_for_drop(worst, words), text));
    if (words_for_heaviest(stream, SUMMARY_DRAW_LENGTH, words) != NULL)
        fprintf(out, "  heaviest draw: %s\n", escape_for_terminal(words, text));
    if (stream->lost > 0)
        fprintf(out, "  not received: %" PRIu64 " frames\n", stream->lost);
}

void verdict_write_ending(FILE *out, const struct program *program, bool had_frames)
{
    if (program->status == 0 && had_frames)
        return;
    if (program->signal != 0)
        fprintf(out, "The program was ended by signal %d (%s).\n", program->signal,
                strsignal(program->signal));
    else
        fprintf(out, "The program exited with status %d.\n", program->status);
    log_write_end(out, program, LAST_LINES);
}

void verdict_write_summary(FILE *out, const struct sample *sample)
{
    for (size_t i = 0; i < sample->stream_count && i < SUMMARY_STREAMS; i++)
        write_stream(out, sample->streams[i]);
    if (sample->stream_count > SUMMARY_STREAMS)
        fprintf(out, "and %zu more with fewer frames\n", sample->stream_count - SUMMARY_STREAMS);
}
