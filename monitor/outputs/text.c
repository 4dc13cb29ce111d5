#include "monitor/outputs/text.h"

#include "monitor/escape.h"
#include "monitor/notice.h"

#include <inttypes.h>

#define NS_PER_MINUTE (60 * NS_PER_S)

const char *text_of_time(uint64_t ns, char text[METRIC_TEXT_SIZE])
{
    if (ns < NS_PER_S)
        snprintf(text, METRIC_TEXT_SIZE, "%gms", ns_to_ms((double)ns));
    else if (ns % NS_PER_MINUTE == 0)
        snprintf(text, METRIC_TEXT_SIZE, "%" PRIu64 "m", ns / NS_PER_MINUTE);
    else
        snprintf(text, METRIC_TEXT_SIZE, "%gs", ns_to_s(ns));
    return text;
}

static void write_metric(FILE *out, const struct figures *figures, enum metric metric,
                         const char *span)
{
    char text[METRIC_TEXT_SIZE];

    fprintf(out, " %s%s%s=%s", metrics[metric].name, span[0] != '\0' ? "_" : "", span,
            metric_format(metric, figures->value[metric], text));
}

static void write_stream(FILE *out, const struct stream *stream)
{
    char name[ESCAPED_SIZE];
    char span[METRIC_TEXT_SIZE];

    fprintf(out, " pid=%u surface=%u", stream->pid, stream->surface);
    write_metric(out, &stream->now, METRIC_FPS, "");
    write_metric(out, &stream->now, METRIC_FRAME_MS, "");
    write_metric(out, &stream->now, METRIC_GPU_MS, "");
    for (size_t i = 0; i < stream->settings->window_count; i++)
        write_metric(out, &stream->windows[i].figures, METRIC_FPS,
                     text_of_time(stream->settings->windows_ns[i], span));
    write_metric(out, &stream->all, METRIC_FPS, "all");
    write_metric(out, &stream->all, METRIC_FRAMES, "");
    write_metric(out, &stream->all, METRIC_DROPPED, "");
    fprintf(out, " lost=%" PRIu64 " name=%s", stream->lost,
            escape_for_terminal(stream->name, name));
    /* The lines have no room for a sentence, and at the end it is known whether one matters. */
    if (stream->ended && stream->hint[0] != '\0' && stream->all.value[METRIC_DROPPED] > 0)
        notice("%s: %s", name, stream->hint);
}

void text_write_sample(FILE *out, const struct sample *sample)
{
    for (size_t i = 0; i == 0 || i < sample->stream_count; i++) {
        fprintf(out, "time_s=%.3f", ns_to_s(sample->time_ns));
        if (i < sample->stream_count)
            write_stream(out, sample->streams[i]);
        fputc('\n', out);
    }
}

void text_write_summary(FILE *out, const struct sample *sample)
{
    static const enum metric shown[] = {METRIC_FRAMES, METRIC_FPS,    METRIC_LOW_1,
                                        METRIC_P99_MS, METRIC_GPU_MS, METRIC_DROPPED};
    char text[ESCAPED_SIZE];

    for (size_t i = 0; i < sample->stream_count; i++) {
        const struct stream *const stream = sample->streams[i];

        fprintf(out, "%s (pid %u)\n", escape_for_terminal(stream->name, text), stream->pid);
        for (size_t m = 0; m < sizeof shown / sizeof shown[0]; m++)
            fprintf(out, "  %s %s", metrics[shown[m]].heading,
                    metric_format(shown[m], stream->all.value[shown[m]], text));
        fputc('\n', out);
    }
}
