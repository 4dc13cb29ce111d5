#include "monitor/outputs/json.h"

#include "monitor/escape.h"

#include <math.h>
#include <stdlib.h>

/* Of each ranking, in each line. */
#define ROWS_LISTED 10

struct json_object *json_new_text(const char *bytes)
{
    char *const text = escape_as_utf8(bytes);
    struct json_object *const string = text != NULL ? json_object_new_string(text) : NULL;

    free(text);
    return string;
}

struct json_object *json_new_number(double value, int decimals)
{
    char text[METRIC_TEXT_SIZE];

    if (!isfinite(value))
        return NULL;
    snprintf(text, sizeof text, "%.*f", decimals, value);
    return json_object_new_double_s(value, text);
}

static void add_metric(struct json_object *object, enum metric metric, double value)
{
    json_object_object_add(object, metrics[metric].name,
                           json_new_number(value, metrics[metric].data_decimals));
}

static void add_count(struct json_object *object, const char *name, uint64_t count, bool known)
{
    json_object_object_add(object, name, known ? json_object_new_uint64(count) : NULL);
}

static void add_text(struct json_object *object, const char *name, const char *bytes)
{
    json_object_object_add(object, name, bytes != NULL && bytes[0] ? json_new_text(bytes) : NULL);
}

static void add_time(struct json_object *object, const char *name, uint64_t ns)
{
    json_object_object_add(object, name,
                           ns != NS_UNKNOWN ? json_new_number(ns_to_ms((double)ns), 6) : NULL);
}

void json_add_blame(struct json_object *object, const struct figures *figures)
{
    struct json_object *const causes = json_object_new_object();

    for (enum cause cause = CAUSE_NONE + 1; cause < CAUSE_COUNT; cause++)
        add_count(causes, cause_name(cause), figures->causes[cause], true);
    json_object_object_add(object, "causes", causes);
    add_text(object, "limiter", limiter_name(figures->limiter));
}

static struct json_object *add_figures(struct json_object *object, const struct figures *figures)
{
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++)
        add_metric(object, metric, figures->value[metric]);
    json_add_blame(object, figures);
    return object;
}

struct json_object *json_describe_stream(const struct stream *stream)
{
    struct json_object *const object = json_object_new_object();
    const struct frame_budget budget = stream->budget;
    const struct wire_stream *const device = &stream->device;
    const struct display *const display = &stream->display;

    json_object_object_add(object, "name", json_new_text(stream->name));
    add_count(object, "pid", stream->pid, true);
    add_count(object, "surface", stream->surface, true);
    add_text(object, "api", device->api);
    add_text(object, "renderer", device->renderer);
    add_text(object, "gpu_timer", stream_timer_name(stream));
    add_time(object, "budget_ms", budget.ns);
    add_text(object, "budget_source", budget_source_name(budget.source));
    add_count(object, "lost", stream->lost, true);
    json_object_object_add(object, "refresh_hz",
                           json_new_number((double)NS_PER_S / display->refresh_ns, 3));
    json_object_object_add(object, "variable_refresh", json_object_new_boolean(display->variable));
    add_count(object, "swap_interval", budget.swap_interval,
              budget.swap_interval != SWAP_INTERVAL_UNKNOWN);
    add_text(object, "present_mode", display->present_mode);
    add_count(object, "width", display->width, display->width != 0);
    add_count(object, "height", display->height, display->height != 0);
    add_text(object, "frame_end",
             device->frame_end != WIRE_BOUNDARY_AUTO ? boundary_names[device->frame_end] : NULL);
    return object;
}

struct json_object *json_new_feedback(const struct feedback *feedback)
{
    if (feedback->shown + feedback->discarded == 0)
        return NULL;

    struct json_object *const object = json_object_new_object();
    add_count(object, "shown", feedback->shown, true);
    add_count(object, "late", feedback->late, true);
    add_count(object, "discarded", feedback->discarded, true);
    return object;
}

static struct json_object *new_drop(const struct frame *frame)
{
    char text[CAUSE_TEXT_SIZE];

    if (!frame->dropped)
        return NULL;

    struct json_object *const object = json_object_new_object();
    add_count(object, "frame", frame->index, true);
    add_time(object, "interval_ms", frame->interval_ns);
    add_text(object, "cause", cause_name(frame->cause));
    add_text(object, "description", cause_describe(frame, text));
    return object;
}

struct json_object *json_describe_ranked(const struct ranked *row)
{
    struct json_object *const object = json_object_new_object();
    const struct cost *const cost = &row->latest;
    char hash[HASH_TEXT_SIZE];

    add_text(object, "key", hash_format(cost->key, hash));
    if (cost->subject == WIRE_OF_DRAW) {
        add_text(object, "call", cost->call);
        add_count(object, "count", cost->count, cost->count != 0);
        add_count(object, "instances", cost->instances, cost->instances != 0);
        add_count(object, "program", cost->program, cost->program != 0);
        add_text(object, "site", cost->site);
    } else {
        add_count(object, "calls", cost->calls, cost->calls != 0);
    }
    if (cost->subject != WIRE_OF_PASS) {
        add_text(object, "shader", hash_format(cost->shader, hash));
        add_text(object, "label", cost->label);
    }
    if (cost->subject != WIRE_OF_SHADER)
        add_text(object, "pass", cost->pass);
    add_count(object, "samples", row->samples, true);
    add_time(object, "gpu_ms", row->typical_ns);
    if (cost->subject == WIRE_OF_PASS)
        add_time(object, "summed_ms", cost->summed_ns);
    if (cost->subject == WIRE_OF_SHADER)
        add_time(object, "estimated_ms", cost->estimated_ns);
    return object;
}

void json_add_rankings(struct json_object *object, const struct rankings *rankings, size_t most)
{
    for (enum wire_subject subject = 0; subject < WIRE_SUBJECT_LIMIT; subject++) {
        const struct ranking *const ranking = &rankings->of[subject];
        struct json_object *const rows = json_object_new_array();

        for (size_t i = 0; i < ranking->count && i < most; i++)
            json_object_array_add(rows, json_describe_ranked(ranking->rows[i]));
        json_object_object_add(object, subject_plurals[subject], rows);
    }
}

static struct json_object *new_sampling(const struct wire_sampling *sampling)
{
    struct json_object *const object = json_object_new_object();

    add_text(object, "method", sampling_method_name(sampling));
    json_object_object_add(object, "overhead_percent",
                           json_new_number(sampling_overhead_percent(sampling), 3));
    add_time(object, "unsplit_ms", sampling->round > 0 ? sampling->unsplit_ns : NS_UNKNOWN);
    return object;
}

static struct json_object *new_stream(const struct stream *stream)
{
    struct json_object *const object = json_describe_stream(stream);
    struct json_object *const windows = json_object_new_array();

    json_object_object_add(object, "ended", json_object_new_boolean(stream->ended));
    add_metric(object, METRIC_FPS, stream->now.value[METRIC_FPS]);
    add_metric(object, METRIC_FRAME_MS, stream->now.value[METRIC_FRAME_MS]);
    add_metric(object, METRIC_GPU_MS, stream->now.value[METRIC_GPU_MS]);
    add_metric(object, METRIC_FRAMES, stream->all.value[METRIC_FRAMES]);
    add_metric(object, METRIC_DROPPED, stream->all.value[METRIC_DROPPED]);

    for (size_t i = 0; i < stream->settings->window_count; i++) {
        struct json_object *const window = json_object_new_object();

        json_object_object_add(window, "window_s",
                               json_new_number(ns_to_s(stream->settings->windows_ns[i]), 3));
        json_object_array_add(windows, add_figures(window, &stream->windows[i].figures));
    }

    json_object_object_add(object, "now", add_figures(json_object_new_object(), &stream->now));
    json_object_object_add(object, "windows", windows);
    json_object_object_add(object, "all", add_figures(json_object_new_object(), &stream->all));
    json_object_object_add(object, "last_drop", new_drop(&stream->latest_drop));
    json_object_object_add(object, "display", json_new_feedback(&stream->feedback));
    add_text(object, "hint", stream->hint);
    json_object_object_add(object, "draw_timing", new_sampling(&stream->sampling));
    json_add_rankings(object, &stream->rankings, ROWS_LISTED);
    return object;
}

void json_write_sample(FILE *out, const struct sample *sample)
{
    struct json_object *const line = json_object_new_object();
    struct json_object *const streams = json_object_new_array();

    for (size_t i = 0; i < sample->stream_count; i++)
        json_object_array_add(streams, new_stream(sample->streams[i]));
    json_object_object_add(line, "time_s", json_new_number(ns_to_s(sample->time_ns), 3));
    json_object_object_add(line, "streams", streams);
    fprintf(out, "%s\n", json_object_to_json_string_ext(line, JSON_C_TO_STRING_NOSLASHESCAPE));
    json_object_put(line);
}
