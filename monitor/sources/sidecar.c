#include "monitor/sources/sidecar.h"

#include "monitor/escape.h"
#include "monitor/memory.h"
#include "monitor/outputs/member.h"
#include "monitor/outputs/samples.h"

#include <bsd/string.h>
#include <inttypes.h>
#include <json-c/json_util.h>
#include <math.h>
#include <stdlib.h>
#include <sys/stat.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

/* Returns NULL unless the file is there and has something in it. The caller frees the name. */
static char *find(const char *recording_path, const char *suffix)
{
    char *const path = memory_check(sidecar_path(recording_path, suffix));
    struct stat status;

    if (stat(path, &status) == 0 && status.st_size > 0)
        return path;
    free(path);
    return NULL;
}

struct json_object *sidecar_read_meta(const char *recording_path, struct table *recording)
{
    char *const path = find(recording_path, ".meta.json");
    struct json_object *const meta = path != NULL ? json_object_from_file(path) : NULL;

    if (path != NULL && !json_object_is_type(meta, json_type_object))
        table_note(recording, "its .meta.json file cannot be read as JSON, so names are missing");
    else if (member_number(meta, "format") > RECORDING_FORMAT)
        table_fail(recording, TABLE_NO_COLUMN,
                   "its .meta.json file says that it has format %g, which needs a newer rendertop",
                   member_number(meta, "format"));
    else if (strcmp(member_text(meta, "complete"), "false") == 0)
        table_note(recording, "the recording is still going on, or was not finished");
    free(path);
    return meta;
}

/* The place of `text` among the names, or else 0. */
static uint32_t place_of(const char *text, const char *const *names, uint32_t count)
{
    while (--count > 0 && strcasecmp(text, names[count]) != 0)
        continue;
    return count;
}

static uint32_t size_of(struct json_object *record, const char *name)
{
    return (uint32_t)fmin(fmax(member_number(record, name), 0), UINT32_MAX);
}

static void describe_display(struct json_object *record, struct display *display)
{
    const double hz = member_number(record, "refresh_hz");

    display->width = size_of(record, "width");
    display->height = size_of(record, "height");
    display->refresh_ns = hz >= 1 && hz <= 10000 ? (double)NS_PER_S / hz : 0;
    display->variable = json_object_get_boolean(member_at(record, "variable_refresh"));
    strlcpy(display->present_mode, member_text(record, "present_mode"),
            sizeof display->present_mode);
}

struct json_object *sidecar_describe(struct json_object *meta, struct stream *stream)
{
    struct json_object *const streams = member_at(meta, "streams");
    struct wire_stream *const device = &stream->device;

    for (size_t i = 0; i < member_length(streams); i++) {
        /* It is first looked for in its usual place. */
        struct json_object *const record =
            json_object_array_get_idx(streams, (stream->surface + i) % member_length(streams));

        if (member_number(record, "surface") != stream->surface ||
            member_number(record, "pid") != stream->pid)
            continue;
        if (member_text(record, "name")[0] != '\0')
            escape_undo(member_text(record, "name"), stream->name, sizeof stream->name);
        strlcpy(device->api, member_text(record, "api"), sizeof device->api);
        escape_undo(member_text(record, "renderer"), device->renderer, sizeof device->renderer);
        device->frame_end = (uint16_t)place_of(member_text(record, "frame_end"), boundary_names,
                                               WIRE_BOUNDARY_LIMIT);
        for (device->timer = WIRE_TIMER_LIMIT - 1; device->timer > WIRE_TIMER_NONE; device->timer--)
            if (strcmp(stream_timer_name(stream), member_text(record, "gpu_timer")) == 0)
                break;
        describe_display(record, &stream->display);
        return record;
    }
    return NULL;
}

enum field {
    FRAME,
    PID,
    SURFACE,
    KIND,
    KEY,
    CALL,
    COUNT,
    INSTANCES,
    SHADER,
    PASS,
    LABEL,
    SITE,
    GPU,
    CALLS,
    SUMMED,
    ESTIMATED,
    ROUND,
    FIELD_COUNT,
};

static const char *const field_names[FIELD_COUNT] = {
    "frame",  "pid",       "surface",   "kind",         "key",   "call",
    "count",  "instances", "shader",    "pass",         "label", "site",
    "gpu_ms", "calls",     "summed_ms", "estimated_ms", "round",
};

static bool is_header(struct table *table)
{
    return table_column(table, field_names[KEY]) >= 0 && table_column(table, field_names[GPU]) >= 0;
}

/* A spreadsheet turns some hashes into numbers, such as 1.23E+15. They are still told apart. */
static uint64_t read_hash(const char *text)
{
    char *end;
    const uint64_t hash = strtoull(text, &end, 16);

    return *end == '\0' && end - text < HASH_TEXT_SIZE ? hash : XXH3_64bits(text, strlen(text));
}

static uint32_t read_count(struct table *table, int column)
{
    return (uint32_t)fmax(table_count(table, column, UINT32_MAX), 0);
}

static struct cost read_cost(struct table *table, const int at[FIELD_COUNT])
{
    struct cost cost = {.gpu_ns = layout_read_ms(table, at[GPU])};

    cost.summed_ns = layout_read_ms(table, at[SUMMED]);
    cost.estimated_ns = layout_read_ms(table, at[ESTIMATED]);
    if (cost.estimated_ns == NS_UNKNOWN)
        cost.estimated_ns = 0;
    cost.subject = place_of(table_text(table, at[KIND]), subject_names, WIRE_SUBJECT_LIMIT);
    cost.frame = (uint64_t)fmax(table_count(table, at[FRAME], 1e15), 0);
    cost.round = read_count(table, at[ROUND]);
    cost.calls = read_count(table, at[CALLS]);
    cost.count = read_count(table, at[COUNT]);
    cost.instances = read_count(table, at[INSTANCES]);
    cost.key = read_hash(table_text(table, at[KEY]));
    cost.shader = read_hash(table_text(table, at[SHADER]));
    escape_undo(table_text(table, at[CALL]), cost.call, sizeof cost.call);
    escape_undo(table_text(table, at[PASS]), cost.pass, sizeof cost.pass);
    escape_undo(table_text(table, at[LABEL]), cost.label, sizeof cost.label);
    escape_undo(table_text(table, at[SITE]), cost.site, sizeof cost.site);
    return cost;
}

static void read_costs(struct capture *capture, struct table *table)
{
    int at[FIELD_COUNT];
    uint64_t strays = 0;
    uint64_t first_stray_line = 0;

    for (enum field field = 0; field < FIELD_COUNT; field++)
        at[field] = table_column(table, field_names[field]);
    while (table_next(table)) {
        table_check_width(table, at[GPU]);

        const struct cost cost = read_cost(table, at);
        struct capture_stream *const from =
            capture_find(capture, read_count(table, at[PID]), table_text(table, at[SURFACE]));
        const char *const kind = table_text(table, at[KIND]);

        /* A later release may add other kinds. */
        if (from == NULL || cost.gpu_ns == NS_UNKNOWN ||
            (kind[0] != '\0' && strcasecmp(kind, subject_names[cost.subject]) != 0)) {
            if (strays++ == 0)
                first_stray_line = table_line(table);
        } else if (from->kept > 0 && cost.frame >= from->first_index && !table_failed(table)) {
            capture->sink.take_cost(capture->sink.data, from, &cost);
        }
    }
    if (strays > 0 && !table_failed(table))
        table_note(table,
                   "line %" PRIu64
                   " has no gpu_ms, an unknown kind, or a stream that is not in the "
                   "recording; such rows (%" PRIu64 " in all) are skipped",
                   first_stray_line, strays);
}

bool sidecar_read_costs(struct capture *capture)
{
    bool whole = true;

    for (size_t i = 0; i < SAMPLE_FILES && whole; i++) {
        char *const path = find(capture->path, sample_suffixes[i]);

        if (path == NULL)
            continue;

        struct table *const table =
            table_open(path, is_header, "header with key and gpu_ms", capture->notes);
        if (table != NULL)
            read_costs(capture, table);
        whole = table != NULL && table_close(table);
        free(path);
    }
    return whole;
}
