#include "monitor/outputs/view/info.h"

#include "monitor/outputs/view/streams.h"
#include "monitor/outputs/view/words.h"

#include <inttypes.h>
#include <math.h>

static void add_pacing(struct prose *page, const struct stream *stream)
{
    char text[WORDS_SIZE];

    if (stream->display.width != 0)
        prose_fact(page, "Size", "%ux%u%s", stream->display.width, stream->display.height,
                   stream->display.variable ? ", on a display with variable refresh" : "");
    prose_fact(page, "Budget", "%.2f ms, from %s", known_ms(stream->budget.ns),
               budget_describe(stream->budget, text));
    if (stream->budget.swap_interval != SWAP_INTERVAL_UNKNOWN)
        prose_fact(page, "Swap interval", "%d", stream->budget.swap_interval);
    prose_fact(page, "Present mode", "%s", stream->display.present_mode);
    if (stream->device.frame_end != WIRE_BOUNDARY_AUTO)
        prose_fact(page, "Frame end", "%s", boundary_names[stream->device.frame_end]);
    prose_fact(page, "Drops", "%s", words_for_evidence(stream, text));
    prose_fact(page, "Causes", "%s", words_for_causes(&stream->all, text));
    if (stream->feedback.shown > 0)
        prose_fact(page, "Display",
                   "showed %" PRIu64 " frames, %" PRIu64 " late; discarded %" PRIu64,
                   stream->feedback.shown, stream->feedback.late, stream->feedback.discarded);
}

static void add_timing(struct prose *page, const struct stream *stream)
{
    const struct wire_sampling *const sampling = &stream->sampling;

    if (stream->device.api[0] != '\0')
        prose_fact(page, "GPU timer", "%s", stream_timer_name(stream));
    if (sampling_method_name(sampling) != NULL)
        prose_fact(page, "Draw timing", "%s", sampling_method_name(sampling));
    if (!isnan(sampling_overhead_percent(sampling)))
        prose_fact(page, "Overhead", "%.2f%% of frame time, as measured",
                   sampling_overhead_percent(sampling));
    if (sampling->unsplit_ns > 0)
        prose_fact(page, "Not listed", "calls of at most %.2f ms", known_ms(sampling->unsplit_ns));
}

static void add_usage(struct prose *page, const struct usage *usage)
{
    char text[WORDS_SIZE];

    if (!isnan(usage->cpu_percent))
        prose_fact(page, "Process", "%.0f%% of a core, %s resident", usage->cpu_percent,
                   words_for_bytes(usage->memory_bytes, text));
    prose_fact(page, "Kernel driver", "%s", usage->gpu.driver);
    if (!isnan(usage->gpu.memory_bytes))
        prose_fact(page, "Video memory", "%s", words_for_bytes(usage->gpu.memory_bytes, text));
    for (size_t i = 0; i < usage->gpu.engine_count; i++)
        prose_fact(page, i == 0 ? "GPU engines" : "", "%3.0f%% %s", usage->gpu.engines[i].percent,
                   usage->gpu.engines[i].name);
}

void info_describe(struct prose *page, const struct shown *shown)
{
    const struct stream *const stream = shown->stream;

    prose_fact(page, "Program", "%s, pid %u, surface %u", stream->name, stream->pid,
               stream->surface);
    prose_fact(page, "API", "%s", stream->device.api);
    prose_fact(page, "Renderer", "%s", stream->device.renderer);
    add_pacing(page, stream);
    add_timing(page, stream);
    add_usage(page, &shown->usage);
    prose_line(page);
    streams_add_all_figures(page, stream);
}
