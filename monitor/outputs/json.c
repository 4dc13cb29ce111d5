#include "monitor/outputs/json.h"

#include "monitor/escape.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

/* The heaviest draws in each line. */
#define DRAWS_LISTED 10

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

static struct json_object *add_figures(struct json_object *object, const struct figures *figures)
{
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++)
        add_metric(object, metric, figures->value[metric]);
    return object;
}

static void add_count(struct json_object *object, const char *name, uint64_t count, bool known)
{
    json_object_object_add(object, name, known ? json_object_new_uint64(count) : NULL);
}

struct json_object *json_describe_stream(const struct stream *stream)
{
    struct json_object *const object = json_object_new_object();
    const struct budget budget = stream->judge.budget;
    const struct wire_stream *const device = &stream->device;

    json_object_object_add(object, "name", json_new_text(stream->name));
    add_count(object, "pid", stream->pid, true);
    add_count(object, "surface", stream->surface, true);
    json_object_object_add(object, "api", device->api[0] ? json_new_text(device->api) : NULL);
    json_object_object_add(object, "renderer",
                           device->renderer[0] ? json_new_text(device->renderer) : NULL);
    json_object_object_add(object, "gpu_timer", json_new_text(stream_timer_name(stream)));
    json_object_object_add(object, "budget_ms", json_new_number(ns_to_ms(budget_ns(budget)), 6));
    json_object_object_add(object, "budget_source", json_new_text(budget_source_name(budget)));
    add_count(object, "lost", stream->lost, true);
    return object;
}

static struct json_object *new_draw(const struct draw *draw)
{
    struct json_object *const object = json_object_new_object();
    char text[WIRE_NAME_SIZE];

    snprintf(text, sizeof text, "%016" PRIx64, draw->latest.key);
    json_object_object_add(object, "key", json_new_text(text));
    json_object_object_add(object, "call", json_new_text(draw->latest.call));
    add_count(object, "count", draw->latest.count, draw->latest.count != 0);
    add_count(object, "instances", draw->latest.instances, draw->latest.instances != 0);
    add_count(object, "program", draw->latest.program, draw->latest.program != 0);
    json_object_object_add(object, "pass", json_new_text(draw_pass(draw, text)));
    add_count(object, "samples", draw->samples, true);
    add_metric(object, METRIC_GPU_MS, ns_to_ms((double)draw->typical_ns));
    return object;
}

static struct json_object *new_stream(const struct stream *stream)
{
    struct json_object *const object = json_describe_stream(stream);
    struct json_object *const windows = json_object_new_array();
    struct json_object *const draws = json_object_new_array();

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
    for (size_t i = 0; i < stream->draws.ranked_count && i < DRAWS_LISTED; i++)
        json_object_array_add(draws, new_draw(stream->draws.ranked[i]));

    json_object_object_add(object, "now", add_figures(json_object_new_object(), &stream->now));
    json_object_object_add(object, "windows", windows);
    json_object_object_add(object, "all", add_figures(json_object_new_object(), &stream->all));
    json_object_object_add(object, "draws", draws);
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
