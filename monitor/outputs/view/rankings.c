/* The tabs of draws, shaders and passes. */
#include "monitor/outputs/view/listing.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#define HISTORY_ROWS 3
#define MEMBERS_LISTED 8

/* Enough of a hash to tell shaders apart. */
#define SHORT_HASH 8

// clang-format off
#define COST_COLUMNS \
    {"GPU ms", COLUMN_FIGURE, 0, 0, false}, \
    {"share", COLUMN_FIGURE, 0, 4, false}, \
    {"", COLUMN_BAR, 4, 5, false}
// clang-format on

static const struct column draw_columns[] = {
    COST_COLUMNS,
    {"CALL", COLUMN_TEXT, 12, 0, false},
    {"count", COLUMN_FIGURE, 0, 7, true},
    {"SHADER", COLUMN_TEXT, SHORT_HASH, 6, true},
    {"LABEL", COLUMN_TEXT, 8, 3, true},
    {"PASS", COLUMN_TEXT, 8, 2, true},
    {"WHERE", COLUMN_PLACE, 18, 1, true},
    {"samples", COLUMN_FIGURE, 0, 3, false},
};

static const struct column shader_columns[] = {
    COST_COLUMNS,
    {"SHADER", COLUMN_TEXT, SHORT_HASH, 0, false},
    {"LABEL", COLUMN_TEXT, 12, 1, true},
    {"program", COLUMN_FIGURE, 0, 7, true},
    {"calls", COLUMN_FIGURE, 0, 2, true},
    {"WHERE", COLUMN_PLACE, 15, 3, true},
    {"samples", COLUMN_FIGURE, 0, 3, false},
};

static const struct column pass_columns[] = {
    COST_COLUMNS,
    {"draws' sum", COLUMN_FIGURE, 0, 1, false},
    {"PASS", COLUMN_TEXT, 12, 0, false},
    {"LABEL", COLUMN_TEXT, 8, 6, true},
    {"calls", COLUMN_FIGURE, 0, 2, true},
    {"WHERE", COLUMN_PLACE, 15, 6, true},
    {"samples", COLUMN_FIGURE, 0, 3, false},
};

struct source {
    const struct shown *shown;
    const struct ranking *ranking;
    enum wire_subject subject;
};

static const struct ranked *row_at(const void *data, size_t index)
{
    return ((const struct source *)data)->ranking->rows[index];
}

static uint64_t key(const void *data, size_t index)
{
    return row_at(data, index)->latest.key;
}

/* Rankings follow the first window. */
static double frame_gpu_ms(const struct source *source)
{
    return source->shown->stream->windows[0].figures.value[METRIC_GPU_MS];
}

static bool is_estimate(const struct ranked *row)
{
    return row->latest.estimated_ns > row->latest.gpu_ns / 4;
}

static struct cell cell_hash(uint64_t hash)
{
    char text[HASH_TEXT_SIZE];

    return cell_format(hash != 0 ? 0 : NAN, "%.*s", SHORT_HASH, hash_format(hash, text));
}

static void fill(const void *data, size_t index, struct cell *cell)
{
    const struct source *const source = data;
    const struct ranked *const row = row_at(data, index);
    const struct cost *const cost = &row->latest;
    const double ms = known_ms(row->typical_ns);
    const double share = frame_gpu_ms(source) > 0 ? ms / frame_gpu_ms(source) : NAN;
    char text[WORDS_SIZE];

    *cell++ =
        cell_format(ms, "%s%s", is_estimate(row) ? "~" : "", words_for_ms(row->typical_ns, text));
    *cell++ = cell_format(share, "%.0f%%", 100 * share);
    *cell++ = cell_bar(ms / fmax(frame_gpu_ms(source), known_ms(row_at(data, 0)->typical_ns)),
                       ROLE_ACCENT);
    switch (source->subject) {
    case WIRE_OF_DRAW:
        *cell++ = cell_text(cost->call);
        *cell++ = cell_count(known_count(cost->count));
        *cell++ = cell_hash(cost->shader);
        *cell++ = cell_text(cost->label);
        *cell++ = cell_texts(cost->pass, words_for_pass_briefly(cost->pass, text));
        break;
    case WIRE_OF_SHADER:
        *cell++ = cell_hash(cost->shader);
        *cell++ = cell_text(cost->label);
        *cell++ = cell_count(known_count(cost->program));
        *cell++ = cell_count(known_count(cost->calls));
        break;
    default:
        *cell++ = cell_metric(METRIC_GPU_MS, known_ms(cost->summed_ns));
        *cell++ = cell_text(cost->pass);
        *cell++ = cell_text(cost->label);
        *cell++ = cell_count(known_count(cost->calls));
        break;
    }
    *cell++ = cell_texts(cost->site, words_for_site_briefly(cost->site, text));
    *cell = cell_count((double)row->samples);
}

static void add_count(struct prose *page, const char *label, uint32_t count)
{
    if (count != 0)
        prose_fact(page, label, "%u", count);
}

/* A bar for each of the latest samples, the newest on the right. */
static void add_history(struct prose *page, const struct ranked *row, const struct scene *scene)
{
    const size_t count =
        min_u64(row->history_count, (uint64_t)clamp(page->area.width - 16, 0, 200));
    const struct cost_point *const points = row->history + row->history_count - count;
    uint64_t least_ns = UINT64_MAX;
    uint64_t most_ns = 0;

    if (count == 0)
        return;
    for (size_t i = 0; i < count; i++) {
        least_ns = min_u64(least_ns, points[i].gpu_ns);
        most_ns = points[i].gpu_ns > most_ns ? points[i].gpu_ns : most_ns;
    }
    prose_fact(page, "History", "%zu sample%s in the last %.1f s, from %.2f to %.2f ms", count,
               plural(count, "s"), ns_to_s(scene_ago_ns(scene, points[0].time_ns)),
               known_ms(least_ns), known_ms(most_ns));
    for (int level = HISTORY_ROWS - 1; level >= 0; level--) {
        struct area line = prose_line(page);

        take_left(&line, PROSE_LABEL_WIDTH);
        for (size_t i = 0; i < count; i++)
            terminal_pillar(take_left(&line, 1), ROLE_ACCENT,
                            HISTORY_ROWS * (double)points[i].gpu_ns / (double)most_ns - level);
    }
}

static void add_members(struct prose *page, const struct source *source, const struct cost *group)
{
    const struct ranking *const draws = &source->shown->stream->rankings.of[WIRE_OF_DRAW];
    int listed = 0;

    for (size_t i = 0; i < draws->count && listed < MEMBERS_LISTED; i++) {
        const struct cost *const cost = &draws->rows[i]->latest;

        if (source->subject == WIRE_OF_SHADER ? cost->shader == group->shader
                                              : strcmp(cost->pass, group->pass) == 0)
            prose_fact(page, listed++ == 0 ? "Its draws" : "", "%.2f ms  %s  %s",
                       known_ms(draws->rows[i]->typical_ns), cost->call, cost->site);
    }
}

static void add_source(struct prose *page, const struct scene *scene, uint64_t shader)
{
    const char *const text = texts_find(scene->texts, shader);

    prose_heading(page, "Shader source");
    if (text != NULL)
        prose_listing(page, text);
    else
        prose_text(
            page, NULL, ROLE_PLAIN,
            "None has come. A shader that was loaded as a binary has none, nor has a recording.");
}

static void describe(struct prose *page, const void *data, size_t index)
{
    const struct source *const source = data;
    const struct ranked *const row = row_at(data, index);
    const struct cost *const cost = &row->latest;
    char text[WORDS_SIZE];

    prose_fact(page, "GPU time", "%s ms a frame; %s number %zu of %zu, from %" PRIu64 " sample%s",
               words_for_ms(row->typical_ns, text), subject_names[source->subject], index + 1,
               source->ranking->count, row->samples, plural(row->samples, "s"));
    if (is_estimate(row) && source->subject == WIRE_OF_PASS)
        prose_fact(page, "Estimated", "It is too scattered to time as a unit, so this is a sum");
    else if (is_estimate(row))
        prose_fact(page, "Estimated", "%s ms of it is a share of time spent with other shaders",
                   words_for_ms(cost->estimated_ns, text));
    if (source->subject == WIRE_OF_PASS && cost->summed_ns != NS_UNKNOWN)
        prose_fact(
            page, "Draws' sum",
            "%s ms. The pass's time tells what a change will gain; its draws', where to look.",
            words_for_ms(cost->summed_ns, text));
    prose_fact(page, "Call", "%s", cost->call);
    prose_fact(page, "Where", "%s", cost->site);
    prose_fact(page, "Label", "%s", cost->label);
    prose_fact(page, "Pass", "%s", cost->pass);
    add_history(page, row, source->shown->scene);
    add_count(page, "Calls", cost->calls);
    add_count(page, "Vertices", cost->count);
    add_count(page, "Instances", cost->instances > 1 ? cost->instances : 0);
    add_count(page, "Program", cost->program);
    prose_fact(page, "Shader", "%s", hash_format(cost->shader, text));
    if (source->subject != WIRE_OF_SHADER)
        prose_fact(page, "Key", "%s", hash_format(cost->key, text));
    if (source->subject != WIRE_OF_DRAW)
        add_members(page, source, cost);
    if (cost->shader != 0)
        add_source(page, source->shown->scene, cost->shader);
}

struct listing listing_of_ranking(const struct shown *shown, enum wire_subject subject)
{
    static const struct rows layouts[WIRE_SUBJECT_LIMIT] = {
        [WIRE_OF_DRAW] = {GRID_COLUMNS(draw_columns)},
        [WIRE_OF_SHADER] = {GRID_COLUMNS(shader_columns)},
        [WIRE_OF_PASS] = {GRID_COLUMNS(pass_columns)},
    };
    static struct source source;
    const struct stream *const stream = shown->stream;
    const double overhead = sampling_overhead_percent(&stream->sampling);
    struct listing listing = {
        .rows = layouts[subject],
        .excuse = sampling_excuse(&stream->sampling, stream->device.timer),
        .describe = describe,
    };

    source = (struct source){shown, &stream->rankings.of[subject], subject};
    listing.rows.count = source.ranking->count;
    listing.rows.data = &source;
    listing.rows.key = key;
    listing.rows.fill = fill;
    if (!isnan(overhead))
        snprintf(listing.remark, sizeof listing.remark, "timing overhead %.2f%%", overhead);
    return listing;
}
