/* rendertop report. It is put together as JSON, and text, pages and --require all read that. */
#include "monitor/commands/analysis.h"
#include "monitor/commands/commands.h"
#include "monitor/model/cause.h"
#include "monitor/outputs/charts.h"
#include "monitor/outputs/json.h"
#include "monitor/outputs/member.h"

#include <math.h>

#define STREAMS_LISTED 100

static struct json_object *new_ms(uint64_t ns)
{
    return ns != NS_UNKNOWN ? json_new_number(ns_to_ms((double)ns), 6) : NULL;
}

static struct json_object *new_frame(const struct frame *frame)
{
    struct json_object *const object = json_object_new_object();
    const bool split = frame->present_ns != NS_UNKNOWN;
    const bool caused = frame->cause != CAUSE_NONE;
    char detail[CAUSE_TEXT_SIZE];

    member_set(object, "frame", json_object_new_uint64(frame->index));
    member_set(object, "time_s",
               json_new_number((double)(int64_t)(frame->end_ns - LAYOUT_ORIGIN_NS) / 1e9, 6));
    member_set(object, "interval_ms", new_ms(frame->interval_ns));
    member_set(object, "cpu_ms", split ? new_ms(frame->interval_ns - frame->present_ns) : NULL);
    member_set(object, "present_ms", new_ms(frame->present_ns));
    member_set(object, "gpu_ms", new_ms(frame->gpu_ns));
    member_set(object, "dropped", json_object_new_int(frame->dropped));
    member_set(object, "missed", json_object_new_uint64(frame->missed));
    member_set(object, "cause", caused ? json_new_text(cause_name(frame->cause)) : NULL);
    member_set(object, "detail", caused ? json_new_text(cause_describe(frame, detail)) : NULL);
    return object;
}

/* The dropped frames of which the file does not tell where the time went. */
static double count_unexplained(const struct figures *figures)
{
    double count = figures->value[METRIC_DROPPED];

    for (enum cause cause = CAUSE_NONE + 1; cause < CAUSE_COUNT; cause++)
        count -= (double)figures->causes[cause];
    return count;
}

static struct json_object *new_stream(const struct analysis *analysis, size_t index)
{
    const struct analysed *const analysed = analysis->streams[index];
    const struct summary *const summary = &analysed->summary;
    struct json_object *const object = analysis_describe(analysis, index);
    struct json_object *const worst = json_object_new_array();

    for (const struct figure *figure = summary_figures; figure->name != NULL; figure++)
        member_set(
            object, figure->name,
            json_new_number(summary_value(summary, figure), metrics[figure->like].data_decimals));
    for (size_t i = 0; i < summary->worst_count; i++)
        json_object_array_add(worst, new_frame(&summary->worst[i]));
    json_add_blame(object, &summary->figures);
    member_set(object, "unexplained", json_new_number(count_unexplained(&summary->figures), 0));
    member_set(object, "display", json_new_feedback(&analysed->stream->feedback));
    member_set(object, "worst_frames", worst);
    json_add_rankings(object, &analysed->stream->rankings, RANKED_IN_JSON);
    return object;
}

static void write_times(const struct page *page, struct json_object *stream)
{
    static const char *const parts[][2] = {
        {"interval_ms", "frame"}, {"gpu_ms", "GPU"}, {"cpu_ms", "CPU"}, {"present_ms", "present"}};
    static const struct page_column columns[] = {
        {"part", "ms", CELL_TEXT, 0},
        {"ms.mean", "mean", CELL_NUMBER, 2},
        {"ms.p50", "p50", CELL_NUMBER, 2},
        {"ms.p95", "p95", CELL_NUMBER, 2},
        {"ms.p99", "p99", CELL_NUMBER, 2},
        {"ms.max", "max", CELL_NUMBER, 2},
        {0},
    };
    struct json_object *const rows = json_object_new_array();

    for (size_t i = 0; i < sizeof parts / sizeof parts[0]; i++) {
        struct json_object *const times = member_at(stream, parts[i][0]);

        if (member_at(times, "mean") == NULL)
            continue;

        struct json_object *const row = json_object_new_object();
        member_set(row, "part", json_new_text(parts[i][1]));
        member_set(row, "ms", json_object_get(times));
        json_object_array_add(rows, row);
    }
    page_table(page, NULL, columns, rows, SIZE_MAX);
    json_object_put(rows);
}

static void write_causes(const struct page *page, const struct summary *summary)
{
    static const struct page_column columns[] = {
        {"frames", "frames", CELL_NUMBER, 0},
        {"share", "%", CELL_NUMBER, 1},
        {"cause", "cause", CELL_TEXT, 0},
        {0},
    };
    struct json_object *const rows = json_object_new_array();
    const double dropped = summary->figures.value[METRIC_DROPPED];

    for (enum cause cause = CAUSE_NONE + 1; cause <= CAUSE_COUNT; cause++) {
        const double count = cause < CAUSE_COUNT ? (double)summary->figures.causes[cause]
                                                 : count_unexplained(&summary->figures);

        if (count == 0)
            continue;

        struct json_object *const row = json_object_new_object();
        member_set(row, "cause",
                   json_new_text(cause < CAUSE_COUNT ? cause_name(cause) : "unknown"));
        member_set(row, "frames", json_new_number(count, 0));
        member_set(row, "share", json_new_number(100 * count / dropped, 3));
        json_object_array_add(rows, row);
    }
    page_table(page, "Dropped frames by cause", columns, rows, SIZE_MAX);
    json_object_put(rows);
}

static void write_introduction(const struct page *page, struct json_object *stream,
                               const struct analysed *analysed)
{
    const struct stream *const model = analysed->stream;
    const struct wire_stream *const device = &model->device;
    const bool sampled = json_object_get_boolean(member_at(stream, "sampled"));
    const struct summary *const summary = &analysed->summary;
    char budget[BUDGET_TEXT_SIZE];
    char hint[HINT_SIZE];

    if (member_at(stream, "pid") != NULL)
        page_heading(page, "%s (pid %u, surface %u)", model->name, model->pid, model->surface);
    else
        page_heading(page, "%s", model->name);
    if (device->api[0] != '\0')
        page_sentence(page, "%s%s%s", device->api, device->renderer[0] != '\0' ? " on " : "",
                      device->renderer);
    page_sentence(page, "%s %s in %.2f s, against a budget of %.2f ms: %s",
                  member_text(stream, "frames"), sampled ? "samples, not every frame," : "frames",
                  member_number(stream, "duration_s"), member_number(stream, "budget_ms"),
                  budget_describe(model->budget, budget));
    limiter_hint(&summary->totals, &summary->figures, model->budget, model->display.variable, hint);
    if (hint[0] != '\0')
        page_sentence(page, "%s", hint);
    if (member_at(stream, "display") != NULL)
        page_sentence(page, "The display showed %s frames, %s of them late, and discarded %s",
                      member_text(stream, "display.shown"), member_text(stream, "display.late"),
                      member_text(stream, "display.discarded"));
    if (model->lost > 0)
        page_sentence(page, "%s more were lost on the way from the probe",
                      member_text(stream, "lost"));
}

static const struct page_column overview[] = {
    {"name", "name", CELL_TEXT, 0},
    {"pid", "pid", CELL_NUMBER, 0},
    {"surface", "surface", CELL_NUMBER, 0},
    {"frames", "frames", CELL_NUMBER, 0},
    {"fps_avg", "FPS", CELL_NUMBER, 1},
    {"fps_low_1pct", "1% low", CELL_NUMBER, 1},
    {"fps_low_0_1pct", "0.1% low", CELL_NUMBER, 1},
    {"dropped", "dropped", CELL_NUMBER, 0},
    {"dropped_pct", "%", CELL_NUMBER, 1},
    {"missed", "missed", CELL_NUMBER, 0},
    {"limiter", "limited by", CELL_TEXT, 0},
    {0},
};

/* Those before these say which stream it is. */
#define OVERVIEW_FIGURES (overview + 4)

static void write_stream(const struct page *page, struct json_object *stream,
                         const struct analysed *analysed)
{
    static const struct page_column worst[] = {
        {"frame", "frame", CELL_NUMBER, 0},
        {"time_s", "at s", CELL_NUMBER, 3},
        {"interval_ms", "ms", CELL_NUMBER, 2},
        {"cpu_ms", "CPU", CELL_NUMBER, 2},
        {"present_ms", "present", CELL_NUMBER, 2},
        {"gpu_ms", "GPU", CELL_NUMBER, 2},
        {"missed", "missed", CELL_NUMBER, 0},
        {"detail", "cause", CELL_TEXT, 0},
        {0},
    };
    static const struct page_column costs[] = {
        {"gpu_ms", "GPU ms", CELL_NUMBER, 3},
        {"estimated_ms", "of it estimated", CELL_NUMBER, 3},
        {"samples", "samples", CELL_NUMBER, 0},
        {0},
    };
    const struct summary *const summary = &analysed->summary;

    write_introduction(page, stream, analysed);
    page_table(page, NULL, OVERVIEW_FIGURES, stream, 1);
    write_times(page, stream);
    if (page->html)
        charts_write(page->out, &summary, 1, LAYOUT_ORIGIN_NS);
    write_causes(page, summary);
    page_table(page, "The slowest frames", worst, member_at(stream, "worst_frames"),
               page->html ? SUMMARY_WORST : SUMMARY_WORST / 2);
    for (enum wire_subject subject = 0; subject < WIRE_SUBJECT_LIMIT; subject++)
        analysis_write_ranking(page, stream, subject, "that cost most in a frame", costs);
}

static void write_report(const struct page *page, struct json_object *root, const void *data)
{
    const struct analysis *const analysis = data;
    struct json_object *const streams = member_at(root, "streams");

    if (analysis->count == 0)
        page_sentence(page, "0 frames");
    if (analysis->count > STREAMS_IN_FULL)
        page_sentence(page, "%zu streams. The first %d are shown in full; --stream picks others.",
                      analysis->count, STREAMS_IN_FULL);
    if (analysis->count > 1)
        page_table(page, NULL, overview, streams, page->html ? STREAMS_LISTED : SIZE_MAX);
    for (size_t i = 0; i < analysis->count && i < STREAMS_IN_FULL; i++)
        write_stream(page, json_object_array_get_idx(streams, i), analysis->streams[i]);
}

int report(const struct options *options)
{
    struct analysis *const analysis = analysis_read(options->files[0], options);

    if (analysis == NULL)
        return EXIT_TROUBLE;

    struct json_object *const root = json_object_new_object();
    struct json_object *const streams = json_object_new_array();
    for (size_t i = 0; i < analysis->count; i++)
        json_object_array_add(streams, new_stream(analysis, i));
    member_set(root, "streams", streams);
    member_set(root, "source", json_new_text(layout_name(analysis->capture->layout.kind)));
    member_set(root, "notes", json_object_get(analysis->capture->notes));

    const int status = analysis_conclude(
        options, (struct results){options->files[0], root, write_report, analysis});
    analysis_free(analysis);
    return status;
}
