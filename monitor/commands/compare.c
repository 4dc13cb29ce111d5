/* rendertop compare. It is put together as JSON, and text, pages and --require all read that. */
#include "monitor/commands/analysis.h"
#include "monitor/commands/commands.h"
#include "monitor/escape.h"
#include "monitor/memory.h"
#include "monitor/model/match.h"
#include "monitor/outputs/charts.h"
#include "monitor/outputs/json.h"
#include "monitor/outputs/member.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define NOISE "within noise"

enum run {
    BEFORE,
    AFTER,
    RUNS,
};

struct comparison {
    struct analysis *runs[RUNS];
    size_t pairs[CAPTURE_STREAMS_MAX][RUNS];
    size_t count;
};

static void add_pair(struct comparison *comparison, size_t before, size_t after, bool *taken)
{
    comparison->pairs[comparison->count][BEFORE] = before;
    comparison->pairs[comparison->count++][AFTER] = after;
    taken[after] = true;
}

/* Streams go together by name, in order of their frames. The first two do so in any case. */
static void pair_streams(struct comparison *comparison)
{
    const struct analysis *const before = comparison->runs[BEFORE];
    const struct analysis *const after = comparison->runs[AFTER];
    bool taken[CAPTURE_STREAMS_MAX] = {0};

    for (size_t a = 0; a < before->count; a++) {
        size_t b = 0;

        while (b < after->count && (taken[b] || strcmp(before->streams[a]->stream->name,
                                                       after->streams[b]->stream->name) != 0))
            b++;
        if (b < after->count || a == 0)
            add_pair(comparison, a, b < after->count ? b : 0, taken);
    }
}

/* `better` is 1 if more is better, and otherwise -1. */
static const char *verdict_of(struct change change, int better)
{
    const int direction = better * change_direction(change);

    if (isnan(change.low))
        return NULL;
    return direction == 0 ? NOISE : direction > 0 ? "better" : "worse";
}

static struct json_object *new_word(const char *word)
{
    return word != NULL ? json_new_text(word) : NULL;
}

static struct json_object *new_change(struct change change, const char *verdict, int decimals)
{
    const struct {
        const char *name;
        const char *percent_name;
        double value;
    } differences[] = {
        {"change", "change_pct", change.after - change.before},
        {"ci_low", "ci_low_pct", change.low - change.before},
        {"ci_high", "ci_high_pct", change.high - change.before},
    };
    struct json_object *const object = json_object_new_object();

    member_set(object, "before", json_new_number(change.before, decimals));
    member_set(object, "after", json_new_number(change.after, decimals));
    for (size_t i = 0; i < sizeof differences / sizeof differences[0]; i++) {
        const double value = differences[i].value;

        member_set(object, differences[i].name, json_new_number(value, decimals));
        member_set(object, differences[i].percent_name,
                   json_new_number(value == 0 ? 0 : 100 * value / change.before, 3));
    }
    member_set(object, "verdict", new_word(verdict));
    return object;
}

static struct series samples_of(const struct ranked *row)
{
    struct series series = {0};

    for (size_t i = 0; row != NULL && i < row->history_count; i++)
        series_add(&series, row->history[i].gpu_ns);
    series_sort(&series);
    return series;
}

static double typical_ns(const struct ranked *row)
{
    return row != NULL ? (double)row->typical_ns : NAN;
}

static struct json_object *new_match(struct match match)
{
    struct json_object *const object =
        json_describe_ranked(match.after != NULL ? match.after : match.before);
    struct series before = samples_of(match.before);
    struct series after = samples_of(match.after);
    const struct change change = change_scaled(
        change_of_samples(&before, &after, typical_ns(match.before), typical_ns(match.after)),
        ns_to_ms(1));
    const char *verdict = verdict_of(change, -1);
    if (match.before == NULL || match.after == NULL)
        verdict = match.before == NULL ? "only after" : "only before";
    member_set(object, "gpu_ms", new_change(change, verdict, 6));
    series_clear(&before);
    series_clear(&after);
    return object;
}

static void add_rankings(struct json_object *object, const struct rankings *before,
                         const struct rankings *after)
{
    for (enum wire_subject subject = 0; subject < WIRE_SUBJECT_LIMIT; subject++) {
        struct json_object *const rows = json_object_new_array();
        const bool both = before->of[subject].count > 0 && after->of[subject].count > 0;
        size_t count;
        struct match *const matches = match_rankings(before, after, subject, &count);

        for (size_t i = 0; both && i < count && i < RANKED_IN_JSON; i++)
            json_object_array_add(rows, new_match(matches[i]));
        member_set(object, subject_plurals[subject], rows);
        free(matches);
    }
}

static const struct analysed *stream_of(const struct comparison *comparison, size_t pair,
                                        enum run run)
{
    return comparison->runs[run]->streams[comparison->pairs[pair][run]];
}

static struct json_object *new_stream(const struct comparison *comparison, size_t pair)
{
    const struct analysed *const before = stream_of(comparison, pair, BEFORE);
    const struct analysed *const after = stream_of(comparison, pair, AFTER);
    struct json_object *const object = json_object_new_object();

    member_set(object, "name", json_new_text(after->stream->name));
    for (enum run run = 0; run < RUNS; run++)
        member_set(object, run == BEFORE ? "before" : "after",
                   analysis_describe(comparison->runs[run], comparison->pairs[pair][run]));
    for (const struct figure *figure = summary_figures; figure->name != NULL; figure++) {
        const struct change change = summary_change(&before->summary, &after->summary, figure);

        member_set(object, figure->name,
                   new_change(change, verdict_of(change, figure->kind == FIGURE_RATE ? 1 : -1),
                              metrics[figure->like].data_decimals));
    }

    /* Under vsync the rate stays where it is, and a change shows in GPU time alone. */
    const bool by_gpu = strcmp(member_text(object, "fps_avg.verdict"), NOISE) == 0 &&
                        member_at(object, "gpu_ms.mean.verdict") != NULL;
    member_set(
        object, "verdict",
        json_object_get(member_at(object, by_gpu ? "gpu_ms.mean.verdict" : "fps_avg.verdict")));
    add_rankings(object, &before->stream->rankings, &after->stream->rankings);
    return object;
}

static void write_finding(const struct page *page, const char *subject, struct json_object *change)
{
    const char *const verdict = member_text(change, "verdict");
    const double percent = member_number(change, "change_pct");

    if (isnan(percent))
        return;
    if (verdict[0] == '\0')
        page_sentence(page,
                      "%s changed by %+.2f%%, but %d frames or more are needed to tell that "
                      "from noise.",
                      subject, percent, SERIES_PARTS);
    else
        page_sentence(page, "%s %s %s: %+.2f%% (%d%% confidence: %+.2f%% to %+.2f%%).", subject,
                      strcmp(verdict, NOISE) == 0 ? "differs by an amount" : "is",
                      strcmp(verdict, NOISE) == 0 ? "within the noise" : verdict, percent,
                      CHANGE_CONFIDENCE_PCT, member_number(change, "ci_low_pct"),
                      member_number(change, "ci_high_pct"));
}

static void write_figures(const struct page *page, struct json_object *stream)
{
    static const struct page_column columns[] = {
        {"heading", "", CELL_TEXT, 0},
        {"before", "before", CELL_NUMBER, 0},
        {"after", "after", CELL_NUMBER, 0},
        {"of.change_pct", "change %", CELL_CHANGE, 1},
        {"of.ci_low_pct", "from", CELL_CHANGE, 1},
        {"of.ci_high_pct", "to", CELL_CHANGE, 1},
        {"of.verdict", "verdict", CELL_TEXT, 0},
        {0},
    };
    struct json_object *const rows = json_object_new_array();
    char text[METRIC_TEXT_SIZE];

    for (const struct figure *figure = summary_figures; figure->name != NULL; figure++) {
        struct json_object *const change = member_at(stream, figure->name);

        if (member_at(change, "before") == NULL && member_at(change, "after") == NULL)
            continue;

        struct json_object *const row = json_object_new_object();
        member_set(row, "heading", json_new_text(figure->heading));
        member_set(row, "of", json_object_get(change));
        for (const struct page_column *run = columns + 1; run <= columns + RUNS; run++)
            member_set(row, run->member,
                       json_new_text(
                           metric_format(figure->like, member_number(change, run->member), text)));
        json_object_array_add(rows, row);
    }
    page_table(page, NULL, columns, rows, SIZE_MAX);
    json_object_put(rows);
}

static void write_differences_of_setting(const struct page *page, struct json_object *stream)
{
    static const char *const settings[] = {"api", "renderer", "width", "height", "budget_ms"};

    for (size_t i = 0; i < sizeof settings / sizeof settings[0]; i++) {
        const char *const before = member_text(member_at(stream, "before"), settings[i]);
        const char *const after = member_text(member_at(stream, "after"), settings[i]);

        if (before[0] != '\0' && after[0] != '\0' && strcmp(before, after) != 0)
            page_sentence(page, "The %s was %s before, and is %s after.", settings[i], before,
                          after);
    }
}

static void write_comparison(const struct page *page, struct json_object *root, const void *data)
{
    static const struct page_column costs[] = {
        {"gpu_ms.before", "ms before", CELL_NUMBER, 3}, {"gpu_ms.after", "after", CELL_NUMBER, 3},
        {"gpu_ms.change", "change", CELL_CHANGE, 3},    {"gpu_ms.change_pct", "%", CELL_CHANGE, 1},
        {"gpu_ms.verdict", "verdict", CELL_TEXT, 0},    {0},
    };
    const struct comparison *const comparison = data;

    if (comparison->count > STREAMS_IN_FULL)
        page_sentence(page,
                      "%zu streams are in both. The first %d are shown; --stream picks others.",
                      comparison->count, STREAMS_IN_FULL);
    for (size_t pair = 0; pair < comparison->count && pair < STREAMS_IN_FULL; pair++) {
        struct json_object *const stream =
            json_object_array_get_idx(member_at(root, "streams"), pair);
        const struct summary *const summaries[RUNS] = {
            &stream_of(comparison, pair, BEFORE)->summary,
            &stream_of(comparison, pair, AFTER)->summary};
        const char *const before = member_text(stream, "before.name");
        const char *const after = member_text(stream, "after.name");

        if (strcmp(before, after) == 0)
            page_heading(page, "%s", after);
        else
            page_heading(page, "%s against %s", after, before);
        write_finding(page, "The frame rate", member_at(stream, "fps_avg"));
        write_finding(page, "GPU time", member_at(stream, "gpu_ms.mean"));
        write_differences_of_setting(page, stream);
        write_figures(page, stream);
        if (page->html)
            charts_write(page->out, summaries, RUNS, LAYOUT_ORIGIN_NS);
        for (enum wire_subject subject = 0; subject < WIRE_SUBJECT_LIMIT; subject++)
            analysis_write_ranking(page, stream, subject, "that changed most", costs);
    }
}

static int conclude(const struct options *options, struct comparison *comparison)
{
    struct json_object *const root = json_object_new_object();
    struct json_object *const streams = json_object_new_array();
    struct json_object *const notes = json_object_new_array();
    char title[2 * ESCAPED_SIZE];

    pair_streams(comparison);
    for (size_t pair = 0; pair < comparison->count; pair++)
        json_object_array_add(streams, new_stream(comparison, pair));
    for (enum run run = 0; run < RUNS; run++) {
        struct json_object *const own = comparison->runs[run]->capture->notes;

        for (size_t i = 0; i < member_length(own); i++)
            json_object_array_add(notes, json_object_get(json_object_array_get_idx(own, i)));
    }
    member_set(root, "streams", streams);
    member_set(root, "confidence_pct", json_object_new_int(CHANGE_CONFIDENCE_PCT));
    member_set(root, "notes", notes);
    snprintf(title, sizeof title, "%s (before) and %s (after)", options->files[BEFORE],
             options->files[AFTER]);
    return analysis_conclude(options, (struct results){title, root, write_comparison, comparison});
}

int compare(const struct options *options)
{
    struct comparison *const comparison = memory_new(sizeof *comparison);
    bool readable = true;

    /* A file without frames has said so in a note. */
    for (enum run run = 0; run < RUNS && readable; run++) {
        comparison->runs[run] = analysis_read(options->files[run], options);
        readable = comparison->runs[run] != NULL && comparison->runs[run]->count > 0;
    }

    const int status = readable ? conclude(options, comparison) : EXIT_TROUBLE;
    analysis_free(comparison->runs[BEFORE]);
    analysis_free(comparison->runs[AFTER]);
    free(comparison);
    return status;
}
