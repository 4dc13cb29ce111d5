#include "monitor/sources/capture.h"

#include "monitor/escape.h"
#include "monitor/memory.h"
#include "monitor/outputs/member.h"
#include "monitor/sources/sidecar.h"

#include <bsd/stdlib.h>
#include <bsd/string.h>
#include <err.h>
#include <inttypes.h>
#include <math.h>
#include <search.h>

/* How far the time that MangoHud's rows span can be from their intervals if they are frames. */
#define SAMPLED_TOLERANCE 0.05

static int by_identity(const void *a, const void *b)
{
    const struct capture_stream *const left = a;
    const struct capture_stream *const right = b;

    return left->pid != right->pid ? (left->pid > right->pid) - (left->pid < right->pid)
                                   : strcmp(left->surface, right->surface);
}

/* pandas and spreadsheets can make 0.0 or 0,00 of a surface's number. */
static void copy_surface(char copy[WIRE_NAME_SIZE], const char *surface)
{
    const size_t whole = strcspn(surface, ".,");
    const bool padded =
        surface[whole] != '\0' && surface[whole + 1 + strspn(surface + whole + 1, "0")] == '\0';

    strlcpy(copy, surface, padded ? min_u64(whole + 1, WIRE_NAME_SIZE) : WIRE_NAME_SIZE);
}

struct capture_stream *capture_find(struct capture *capture, uint32_t pid, const char *surface)
{
    struct capture_stream *const current = capture->current;

    if (current != NULL && current->pid == pid && strcmp(current->surface, surface) == 0)
        return current;

    struct capture_stream wanted = {.pid = pid};
    copy_surface(wanted.surface, surface);

    struct capture_stream *const *const found = tfind(&wanted, &capture->tree, by_identity);
    return found != NULL ? *found : NULL;
}

static uint64_t begin_ns(const struct frame *frame)
{
    return frame->end_ns -
           (frame->interval_ns != NS_UNKNOWN ? min_u64(frame->interval_ns, frame->end_ns) : 0);
}

static void take_settled(void *data, const struct stream *stream, const struct frame *frame)
{
    struct capture *const capture = data;
    struct capture_stream *const from = capture->current;
    const uint64_t skip_ns = capture->options->skip_ns;

    (void)stream;
    if (from->kept == 0 && skip_ns > 0 && begin_ns(frame) < capture->start_ns + skip_ns) {
        from->stream->feedback = (struct feedback){0};
        return;
    }
    if (from->kept++ == 0)
        from->first_index = frame->index;
    capture->sink.take_frame(capture->sink.data, from, frame);
}

static bool is_wanted(const char *which, const struct stream *stream)
{
    char identity[METRIC_TEXT_SIZE];
    char pid[METRIC_TEXT_SIZE];

    snprintf(identity, sizeof identity, "%u:%u", stream->pid, stream->surface);
    snprintf(pid, sizeof pid, "%u", stream->pid);
    return which == NULL || strcasecmp(which, stream->name) == 0 || strcmp(which, pid) == 0 ||
           strcmp(which, identity) == 0;
}

static void name_stream(const struct capture *capture, const struct table *table,
                        struct stream *stream)
{
    const char *const name = table_text(table, capture->layout.name_at);

    strlcpy(stream->name, name[0] != '\0' ? name : basename(capture->path), sizeof stream->name);
    strlcpy(stream->device.api, table_text(table, capture->layout.api_at),
            sizeof stream->device.api);
}

static struct capture_stream *open_stream(struct capture *capture, struct table *table,
                                          uint32_t pid, const char *surface)
{
    struct capture_stream *const from = memory_new(sizeof *from);
    struct stream *const stream = memory_check(stream_new(&capture->settings));
    const char *problem;

    from->pid = stream->pid = pid;
    copy_surface(from->surface, surface);
    stream->surface = (uint32_t)strtonum(from->surface, 0, UINT32_MAX, &problem);
    if (problem != NULL || capture->layout.kind != LAYOUT_RENDERTOP)
        stream->surface = (uint32_t)capture->stream_count;
    name_stream(capture, table, stream);
    from->record = sidecar_describe(capture->meta, stream);
    from->budget_given = strcmp(member_text(from->record, "budget_source"), "given") == 0;
    if (is_wanted(capture->options->stream, stream))
        from->stream = stream;
    else
        stream_free(stream);
    memory_check(tsearch(from, &capture->tree, by_identity));
    return capture->streams[capture->stream_count++] = from;
}

static struct capture_stream *stream_of_row(struct capture *capture, struct table *table)
{
    const int *const at = capture->layout.at;
    const double number = layout_read_id(table, at[COLUMN_PID], UINT32_MAX);
    const uint32_t pid = isnan(number) ? 0 : (uint32_t)number;
    const char *const surface = table_text(table, at[COLUMN_SURFACE]);
    struct capture_stream *const known = capture_find(capture, pid, surface);

    if (known == NULL && capture->stream_count == CAPTURE_STREAMS_MAX)
        table_fail(table, TABLE_NO_COLUMN, "there are more than %d streams", CAPTURE_STREAMS_MAX);
    if (table_failed(table))
        return NULL;
    return known != NULL ? known : open_stream(capture, table, pid, surface);
}

static void check_for_samples(struct capture *capture, struct table *table, double intervals_ns)
{
    const double span_ns = (double)(capture->streams[0]->memory.end_ns - capture->start_ns);

    capture->sampled = fabs(span_ns - intervals_ns) > SAMPLED_TOLERANCE * span_ns;
    if (capture->sampled)
        table_note(
            table,
            "its rows are samples, not frames: they are %.3g s of frames in a run of %.3g s, "
            "so every figure is an estimate and drops are missed; log with log_interval=0",
            intervals_ns / (double)NS_PER_S, span_ns / (double)NS_PER_S);
}

/* In a file that has budgets but does not say where they came from. */
static void guess_budget_source(const struct capture_stream *from, struct frame_budget *budget)
{
    if (from->budget_given || fabs(budget_hz(*budget) - ASSUMED_HZ) > 0.02)
        budget->source = BUDGET_REFRESH;
}

static void read_rows(struct capture *capture, struct table *table)
{
    struct layout *const layout = &capture->layout;
    uint64_t rows = 0;
    uint64_t gaps = 0;
    uint64_t first_gap_line = 0;
    double intervals_ns = 0;

    while (table_next(table)) {
        /* OCAT adds what the user typed to its first row, commas and all. */
        if (layout->kind != LAYOUT_PRESENTMON || rows > 0)
            table_check_width(table, layout->at[COLUMN_INTERVAL]);

        struct capture_stream *const from = stream_of_row(capture, table);
        if (from == NULL)
            return;

        struct frame frame = layout_read_frame(layout, table, &from->memory);
        if (table_failed(table))
            return;
        if (layout->at[COLUMN_BUDGET_SOURCE] == TABLE_NO_COLUMN && frame.budget.ns != 0)
            guess_budget_source(from, &frame.budget);
        if (rows++ == 0)
            capture->start_ns = begin_ns(&frame);
        if (frame.interval_ns != NS_UNKNOWN)
            intervals_ns += (double)frame.interval_ns;
        else if ((from->memory.rows > 1 || layout->kind != LAYOUT_RENDERTOP) && gaps++ == 0)
            first_gap_line = table_line(table);
        capture->current = from;
        if (from->stream != NULL)
            stream_add_frame(from->stream, &frame);
    }
    if (table_failed(table))
        return;
    if (gaps > 0)
        table_note(table,
                   "line %" PRIu64 " has no interval; such rows (%" PRIu64 " in all) count as "
                   "frames, but not towards rates and times",
                   first_gap_line, gaps);
    if (layout->kind == LAYOUT_MANGOHUD && rows > 0)
        check_for_samples(capture, table, intervals_ns);
}

/* Returns false, after a message, if the options have left no frame. */
static bool end_streams(struct capture *capture)
{
    char path[ESCAPED_SIZE];
    char text[ESCAPED_SIZE];
    bool wanted = false;
    bool kept = false;

    for (size_t i = 0; i < capture->stream_count; i++) {
        struct capture_stream *const from = capture->current = capture->streams[i];

        if (from->stream == NULL)
            continue;
        stream_end(from->stream, 0);
        wanted = true;
        kept |= from->kept > 0;

        /* A recording can start, or be cut to start, at any frame. Only its metadata knows of
         * frames that were lost at the very end. */
        from->stream->lost = from->memory.next_index - from->first_index - from->kept;
        if (capture->options->skip_ns == 0 && from->kept > 0)
            from->stream->lost = (uint64_t)fmin(
                fmax((double)from->stream->lost, member_number(from->record, "lost")), 1e18);
    }
    escape_for_terminal(capture->path, path);
    if (!wanted && capture->options->stream != NULL)
        warnx("%s has no stream '%s'; rendertop report lists its streams", path,
              escape_for_terminal(capture->options->stream, text));
    else if (wanted && !kept)
        warnx("%s: --skip leaves none of its frames", path);
    return kept || (!wanted && capture->options->stream == NULL);
}

struct capture *capture_read(const char *path, const struct options *options,
                             struct capture_sink sink)
{
    struct capture *const capture = memory_new(sizeof *capture);

    capture->path = path;
    capture->options = options;
    capture->sink = sink;
    capture->notes = json_object_new_array();
    capture->settings = (struct model_settings){.budget = options->model.budget,
                                                .sink = take_settled,
                                                .sink_data = capture,
                                                .rank_whole_run = true};

    struct table *const table = table_open(path, layout_is_header, LAYOUT_WANTED, capture->notes);
    if (table != NULL) {
        capture->layout = layout_of(table);
        if (capture->layout.kind == LAYOUT_RENDERTOP)
            capture->meta = sidecar_read_meta(path, table);
        read_rows(capture, table);
        if (capture->stream_count == 0 && !table_failed(table))
            table_note(table, "it has a header, but no frames");
    }
    if (table != NULL && table_close(table) && end_streams(capture) &&
        (sink.take_cost == NULL || sidecar_read_costs(capture)))
        return capture;
    capture_free(capture);
    return NULL;
}

static void free_stream(void *node)
{
    struct capture_stream *const from = node;

    if (from->stream != NULL)
        stream_free(from->stream);
    free(from);
}

void capture_free(struct capture *capture)
{
    if (capture == NULL)
        return;
    tdestroy(capture->tree, free_stream);
    json_object_put(capture->meta);
    json_object_put(capture->notes);
    free(capture);
}
