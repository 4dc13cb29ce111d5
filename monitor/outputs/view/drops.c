/* The tab of dropped frames. */
#include "monitor/outputs/view/listing.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

static const struct column columns[] = {
    {"time", COLUMN_FIGURE, 0, 1, false},     {"frame", COLUMN_FIGURE, 0, 5, false},
    {"frame ms", COLUMN_FIGURE, 0, 0, false}, {"CPU ms", COLUMN_FIGURE, 0, 4, true},
    {"GPU ms", COLUMN_FIGURE, 0, 3, true},    {"missed", COLUMN_FIGURE, 0, 2, false},
    {"draws", COLUMN_FIGURE, 0, 6, true},     {"CAUSE", COLUMN_TEXT, 36, 0, false},
};

static const struct frame *drop_at(const void *data, size_t index)
{
    return timeline_drop(&((const struct shown *)data)->stream->timeline, index);
}

static uint64_t key(const void *data, size_t index)
{
    return drop_at(data, index)->index;
}

static double cpu_ms(const struct frame *frame)
{
    return known_ms(frame->interval_ns) - known_ms(frame->present_ns);
}

static void fill(const void *data, size_t index, struct cell *cell)
{
    const struct frame *const drop = drop_at(data, index);
    const uint64_t time_ns = scene_elapsed_ns(((const struct shown *)data)->scene, drop->end_ns);
    char text[WORDS_SIZE];

    *cell++ = cell_format((double)time_ns, "%s", words_for_clock(time_ns, text));
    *cell++ = cell_count((double)drop->index);
    *cell++ = cell_metric(METRIC_FRAME_MS, known_ms(drop->interval_ns));
    *cell++ = cell_metric(METRIC_CPU_MS, cpu_ms(drop));
    *cell++ = cell_metric(METRIC_GPU_MS, known_ms(drop->gpu_ns));
    *cell++ = cell_count(drop->missed);
    *cell++ = cell_count(drop->draws != DRAWS_UNKNOWN ? (double)drop->draws : NAN);
    *cell = cell_format(drop->cause != CAUSE_NONE ? 0 : NAN, "%s", cause_describe(drop, text));
}

static void add_ms(struct prose *page, const char *label, double ms, const char *meaning)
{
    if (!isnan(ms))
        prose_fact(page, label, "%.2f ms %s", ms, meaning);
}

static void describe(struct prose *page, const void *data, size_t index)
{
    static const char *const advice[CAUSE_COUNT] = {
        [CAUSE_NONE] = "",
        [CAUSE_COMPILE] = "A shader was built. Do that while loading, or cache it.",
        [CAUSE_UPLOAD] = "Textures or buffers were uploaded. Spread that over frames.",
        [CAUSE_SYNC] = "The program waited for the GPU. Read results a frame later.",
        [CAUSE_GPU] = "The GPU had too much to do. See the Passes and Draws tabs.",
        [CAUSE_CPU] = "The program's thread was late. A CPU profiler tells where.",
        [CAUSE_PRESENT] = "The present call blocked. Look at the compositor.",
    };
    const struct frame *const drop = drop_at(data, index);
    char text[WORDS_SIZE];

    prose_fact(
        page, "Dropped", "frame %" PRIu64 " at %s; %u missed refresh%s", drop->index,
        words_for_clock(scene_elapsed_ns(((const struct shown *)data)->scene, drop->end_ns), text),
        drop->missed, plural(drop->missed, "es"));
    prose_fact(page, "Took", "%.2f ms, of a budget of %.2f ms", known_ms(drop->interval_ns),
               known_ms(drop->budget.ns));
    if (drop->cause != CAUSE_NONE)
        prose_text(page, "Cause", ROLE_STRONG, cause_describe(drop, text));
    prose_fact(page, "", "%s", advice[drop->cause]);
    add_ms(page, "CPU", cpu_ms(drop), "before the present call");
    add_ms(page, "Present", known_ms(drop->present_ns), "inside it");
    add_ms(page, "GPU", known_ms(drop->gpu_ns), "");
    if (drop->draws != DRAWS_UNKNOWN)
        prose_fact(page, "Draws", "%u", drop->draws);
}

struct listing listing_of_drops(const struct shown *shown)
{
    const struct timeline *const timeline = &shown->stream->timeline;
    struct listing listing = {
        .rows = {GRID_COLUMNS(columns), .count = timeline_drop_count(timeline), .data = shown,
                 .key = key, .fill = fill},
        .excuse = "No frame has been dropped.",
        .describe = describe,
    };

    if (timeline->drop_count > listing.rows.count)
        snprintf(listing.remark, sizeof listing.remark, "latest %d + worst %d",
                 TIMELINE_LATEST_DROPS, TIMELINE_WORST_DROPS);
    else
        words_for_causes(&shown->stream->all, listing.remark);
    return listing;
}
