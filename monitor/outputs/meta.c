#include "monitor/outputs/meta.h"

#include "config.h"
#include "monitor/outputs/json.h"
#include "monitor/outputs/row.h"
#include "monitor/outputs/samples.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct meta {
    char *path;
    char *draft_path;
    struct json_object *root;
    struct json_object *streams; /* by surface number, with gaps */
    bool changed;
};

static struct json_object *new_settings(const struct model_settings *settings,
                                        double overhead_percent)
{
    struct json_object *const object = json_object_new_object();
    const struct budget budget = settings->budget;

    json_object_object_add(object, budget.source == BUDGET_TARGET ? "target_fps" : "refresh_hz",
                           json_new_number(budget.hz, 3));
    json_object_object_add(object, "overhead_percent", json_new_number(overhead_percent, 2));
    return object;
}

static void describe_run(struct meta *meta, const struct model_settings *settings,
                         char *const *command, double overhead_percent)
{
    struct json_object *const words = command != NULL ? json_object_new_array() : NULL;
    const time_t now = time(NULL);
    char started[METRIC_TEXT_SIZE];
    struct tm utc;

    for (; command != NULL && *command != NULL; command++)
        json_object_array_add(words, json_new_text(*command));
    strftime(started, sizeof started, "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&now, &utc));

    meta->root = json_object_new_object();
    meta->streams = json_object_new_array();
    json_object_object_add(meta->root, "format", json_object_new_int(RECORDING_FORMAT));
    json_object_object_add(meta->root, "rendertop", json_new_text(PACKAGE_VERSION));
    json_object_object_add(meta->root, "started", json_new_text(started));
    json_object_object_add(meta->root, "command", words);
    json_object_object_add(meta->root, "settings", new_settings(settings, overhead_percent));
}

struct meta *meta_new(const char *recording_path, const struct model_settings *settings,
                      char *const *command, double overhead_percent)
{
    struct meta *const meta = calloc(1, sizeof *meta);

    if (meta == NULL)
        return NULL;
    if ((meta->path = sidecar_path(recording_path, ".meta.json")) == NULL ||
        asprintf(&meta->draft_path, "%s.%d", meta->path, getpid()) < 0) {
        meta_free(meta);
        return NULL;
    }
    describe_run(meta, settings, command, overhead_percent);
    meta->changed = true;
    return meta;
}

void meta_note_stream(struct meta *meta, const struct stream *stream)
{
    struct json_object *const description = json_describe_stream(stream);

    meta->changed |=
        !json_object_equal(description, json_object_array_get_idx(meta->streams, stream->surface));
    json_object_array_put_idx(meta->streams, stream->surface, description);
}

void meta_forget_stream(struct meta *meta, const struct stream *stream)
{
    meta->changed = true;
    json_object_array_put_idx(meta->streams, stream->surface, NULL);
}

static struct json_object *without_gaps(const struct json_object *array)
{
    struct json_object *const rest = json_object_new_array();

    for (size_t i = 0; i < json_object_array_length(array); i++)
        if (json_object_array_get_idx(array, i) != NULL)
            json_object_array_add(rest, json_object_get(json_object_array_get_idx(array, i)));
    return rest;
}

bool meta_write(struct meta *meta, bool complete)
{
    const int style =
        JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_SPACED | JSON_C_TO_STRING_NOSLASHESCAPE;

    if (!meta->changed && !complete)
        return true;
    meta->changed = false;
    json_object_object_add(meta->root, "streams", without_gaps(meta->streams));
    json_object_object_add(meta->root, "complete", json_object_new_boolean(complete));

    FILE *const draft = fopen(meta->draft_path, "wxe");
    if (draft == NULL)
        return false;

    const bool printed =
        fprintf(draft, "%s\n", json_object_to_json_string_ext(meta->root, style)) > 0;
    if (fclose(draft) == 0 && printed && rename(meta->draft_path, meta->path) == 0)
        return true;

    const int error = errno;
    unlink(meta->draft_path);
    errno = error;
    return false;
}

const char *meta_path(const struct meta *meta)
{
    return meta->path;
}

void meta_free(struct meta *meta)
{
    if (meta == NULL)
        return;
    json_object_put(meta->root);
    json_object_put(meta->streams);
    free(meta->path);
    free(meta->draft_path);
    free(meta);
}
