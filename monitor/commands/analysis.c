#include "monitor/commands/analysis.h"

#include "monitor/commands/commands.h"
#include "monitor/memory.h"
#include "monitor/outputs/json.h"
#include "monitor/outputs/member.h"

#include <err.h>
#include <stdlib.h>

#define RANKED_IN_TEXT 10
#define RANKED_IN_HTML 20

static void take_frame(void *data, struct capture_stream *from, const struct frame *frame)
{
    struct analysis *const analysis = data;

    if (from->data == NULL)
        from->data = analysis->streams[analysis->count++] = memory_new(sizeof(struct analysed));

    struct analysed *const analysed = from->data;
    analysed->stream = from->stream;
    analysed->described = from->record != NULL;
    summary_add(&analysed->summary, frame);
}

static void take_cost(void *data, struct capture_stream *from, const struct cost *cost)
{
    (void)data;
    stream_add_cost(from->stream, cost);
}

static int by_frames(const void *a, const void *b)
{
    const struct analysed *const left = *(const struct analysed *const *)a;
    const struct analysed *const right = *(const struct analysed *const *)b;

    if (left->summary.totals.sums.frames != right->summary.totals.sums.frames)
        return left->summary.totals.sums.frames > right->summary.totals.sums.frames ? -1 : 1;
    return (left->stream->surface > right->stream->surface) -
           (left->stream->surface < right->stream->surface);
}

struct analysis *analysis_read(const char *path, const struct options *options)
{
    struct analysis *const analysis = memory_new(sizeof *analysis);

    analysis->capture =
        capture_read(path, options, (struct capture_sink){take_frame, take_cost, analysis});
    if (analysis->capture == NULL) {
        analysis_free(analysis);
        return NULL;
    }
    for (size_t i = 0; i < analysis->count; i++) {
        summary_finish(&analysis->streams[i]->summary);
        rankings_rank(&analysis->streams[i]->stream->rankings, 0, 0);
    }
    qsort(analysis->streams, analysis->count, sizeof(struct analysed *), by_frames);
    return analysis;
}

void analysis_free(struct analysis *analysis)
{
    if (analysis == NULL)
        return;
    for (size_t i = 0; i < analysis->count; i++) {
        summary_clear(&analysis->streams[i]->summary);
        free(analysis->streams[i]);
    }
    capture_free(analysis->capture);
    free(analysis);
}

struct json_object *analysis_describe(const struct analysis *analysis, size_t stream)
{
    const struct analysed *const analysed = analysis->streams[stream];
    const struct summary *const summary = &analysed->summary;
    const struct capture *const capture = analysis->capture;
    struct json_object *const object = json_describe_stream(analysed->stream);
    const uint64_t duration_ns =
        capture->sampled ? summary->end_ns - summary->start_ns : summary->totals.intervals.sum;

    if (capture->layout.at[COLUMN_PID] == TABLE_NO_COLUMN)
        member_set(object, "pid", NULL);
    if (!analysed->described) {
        member_set(object, "gpu_timer", NULL);
        member_set(object, "variable_refresh", NULL);
    }
    member_set(object, "sampled", json_object_new_boolean(capture->sampled));
    member_set(object, "duration_s", json_new_number(ns_to_s(duration_ns), 6));
    return object;
}

void analysis_write_ranking(const struct page *page, struct json_object *stream,
                            enum wire_subject subject, const char *title_end,
                            const struct page_column *figures)
{
    /* Those that a subject does not have are left out. */
    static const struct page_column names[] = {
        {"call", "call", CELL_TEXT, 0},     {"count", "count", CELL_NUMBER, 0},
        {"calls", "calls", CELL_NUMBER, 0}, {"shader", "shader", CELL_HASH, 0},
        {"pass", "pass", CELL_TEXT, 0},     {"label", "label", CELL_TEXT, 0},
        {"site", "site", CELL_TEXT, 0},     {0},
    };
    struct page_column columns[PAGE_COLUMNS_MAX];
    char title[WIRE_NAME_SIZE];
    size_t count = 0;

    while (figures->member != NULL)
        columns[count++] = *figures++;
    for (size_t i = 0; i < sizeof names / sizeof names[0]; i++)
        columns[count++] = names[i];
    snprintf(title, sizeof title, "The %s %s", subject_plurals[subject], title_end);
    page_table(page, title, columns, member_at(stream, subject_plurals[subject]),
               page->html ? RANKED_IN_HTML : RANKED_IN_TEXT);
}

static void write_page(const struct page *page, const struct results *results)
{
    static const struct page_column columns[] = {
        {"requirement", "requirement", CELL_TEXT, 0},
        {"value", "found", CELL_TEXT, 0},
        {"passed", "passed", CELL_TEXT, 0},
        {0},
    };
    struct json_object *const notes = member_at(results->root, "notes");

    /* A terminal has had the notes on standard error. */
    page_begin(page, results->title);
    for (size_t i = 0; page->html && i < member_length(notes); i++)
        page_sentence(page, "Note: %s.",
                      json_object_get_string(json_object_array_get_idx(notes, i)));
    results->write(page, results->root, results->data);
    page_table(page, "Requirements", columns, member_at(results->root, "requirements"),
               REQUIREMENTS_MAX);
    page_end(page);
}

static bool write_html(const char *path, const struct results *results)
{
    FILE *const out = fopen(path, "we");

    if (out != NULL) {
        write_page(&(struct page){out, true}, results);

        const bool printed = !ferror(out);
        if (fclose(out) == 0 && printed)
            return true;
    }
    warn("cannot write %s", path);
    return false;
}

static int write_results(const struct options *options, const struct results *results)
{
    struct json_object *const requirements = member_at(results->root, "requirements");
    int status = 0;

    if (options->html_path != NULL && !write_html(options->html_path, results))
        return EXIT_TROUBLE;
    if (options->output == OUTPUT_JSON)
        puts(json_object_to_json_string_ext(results->root, JSON_C_TO_STRING_NOSLASHESCAPE));
    else
        write_page(&(struct page){stdout, false}, results);
    fflush(stdout);

    for (size_t i = 0; i < member_length(requirements); i++) {
        struct json_object *const result = json_object_array_get_idx(requirements, i);
        const bool known = member_at(result, "value") != NULL;

        if (json_object_get_boolean(member_at(result, "passed")))
            continue;
        warnx("%s does not hold: the value is %s%s", options->requirements[i].text,
              known ? member_text(result, "value") : "not known",
              known && options->requirements[i].relative ? "%" : "");
        status = EXIT_UNMET;
    }
    return status;
}

int analysis_conclude(const struct options *options, struct results results)
{
    struct json_object *const requirements = json_object_new_array();
    bool understood = true;

    member_set(results.root, "requirements", requirements);
    for (size_t i = 0; i < options->requirement_count && understood; i++)
        understood =
            requirement_judge(&options->requirements[i], member_at(results.root, "streams.0"),
                              options->action == ACTION_COMPARE, requirements);

    const int status = understood ? write_results(options, &results) : EXIT_TROUBLE;
    json_object_put(results.root);
    return status;
}
