#include "monitor/model/ranking.h"

#include "ipc/clock.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* With fewer, a few interruptions of the GPU could put a light draw first. */
#define FEWEST_SAMPLES 6
#define FEW_SAMPLES 8

const char *const subject_names[WIRE_SUBJECT_LIMIT] = {
    [WIRE_OF_DRAW] = "draw", [WIRE_OF_SHADER] = "shader", [WIRE_OF_PASS] = "pass"};
const char *const subject_plurals[WIRE_SUBJECT_LIMIT] = {
    [WIRE_OF_DRAW] = "draws", [WIRE_OF_SHADER] = "shaders", [WIRE_OF_PASS] = "passes"};

static int ascending(uint64_t a, uint64_t b)
{
    return (a > b) - (a < b);
}

static int by_key(const struct ranked *a, const struct ranked *b)
{
    return ascending(a->latest.key, b->latest.key);
}

// NOLINTNEXTLINE: libbsd's code
RB_GENERATE_INTERNAL(ranked_tree, ranked, node, by_key, __attribute__((unused)) static)

static int by_time_taken(const void *a, const void *b)
{
    return ascending(*(const uint64_t *)a, *(const uint64_t *)b);
}

static int heaviest_first(const void *a, const void *b)
{
    const struct ranked *const left = *(const struct ranked *const *)a;
    const struct ranked *const right = *(const struct ranked *const *)b;
    const int order = ascending(right->typical_ns, left->typical_ns);

    return order != 0 ? order : by_key(left, right);
}

/* Returns NULL if there is no room for a new one. */
static struct ranked *row_for(struct ranking *ranking, uint64_t key, bool unlimited)
{
    struct ranked wanted = {.latest.key = key};
    struct ranked *row = RB_FIND(ranked_tree, &ranking->tree, &wanted);

    if (row == NULL && (unlimited || ranking->held < RANKING_ROWS_MAX) &&
        (row = malloc(sizeof *row)) != NULL) {
        *row = wanted;
        RB_INSERT(ranked_tree, &ranking->tree, row);
        ranking->held++;
    }
    return row;
}

static void forget(struct ranking *ranking, struct ranked *row)
{
    RB_REMOVE(ranked_tree, &ranking->tree, row);
    ranking->held--;
    free(row->history);
    free(row);
}

static void empty(struct ranking *ranking)
{
    while (!RB_EMPTY(&ranking->tree))
        forget(ranking, RB_ROOT(&ranking->tree)); // NOLINT(clang-analyzer-unix.Malloc): a new root
    free(ranking->rows);
    *ranking = (struct ranking){0};
}

static void remember(struct ranked *row, struct cost_point point, bool whole_run)
{
    if (row->history_count == RANKING_HISTORY && !whole_run)
        memmove(row->history, row->history + 1, --row->history_count * sizeof point);
    if (row->history_count == row->history_capacity) {
        const size_t capacity = row->history_capacity > 0 ? 2 * row->history_capacity : 4;
        struct cost_point *const history = reallocarray(row->history, capacity, sizeof point);

        if (history == NULL)
            return;
        row->history = history;
        row->history_capacity = capacity;
    }
    row->history[row->history_count++] = point;
    row->samples++;
}

void rankings_add(struct rankings *rankings, const struct cost *cost, uint64_t time_ns)
{
    struct ranked *const row =
        row_for(&rankings->of[cost->subject], cost->key, rankings->whole_run);

    rankings->round = cost->round;
    rankings->shaders_sampled |= cost->subject == WIRE_OF_SHADER;
    if (row != NULL) {
        /* A shader's row can have stood for the sum of its draws until now. */
        if (row->history_count == 0)
            row->samples = 0;
        row->latest = *cost;
        row->gone = false;
        remember(row, (struct cost_point){time_ns, cost->gpu_ns}, rankings->whole_run);
    }
}

void rankings_retire(struct rankings *rankings, uint64_t key)
{
    struct ranked wanted = {.latest.key = key};
    struct ranked *const row = RB_FIND(ranked_tree, &rankings->of[WIRE_OF_DRAW].tree, &wanted);

    if (row != NULL)
        row->gone = true;
}

/*
 * Interference only ever adds time. So of two middle samples the lower is taken, and of a few, half
 * of which it may have hit, the second lowest.
 */
static bool find_typical(struct ranked *row, uint64_t since_ns)
{
    uint64_t *const times = calloc(row->history_count, sizeof *times);
    size_t count = 0;

    for (size_t i = row->history_count; times != NULL && i > 0; i--)
        if (count < FEWEST_SAMPLES || row->history[i - 1].time_ns >= since_ns)
            times[count++] = row->history[i - 1].gpu_ns;
    if (count > 0) {
        qsort(times, count, sizeof *times, by_time_taken);
        row->typical_ns = times[count > 2 && count <= FEW_SAMPLES ? 1 : (count - 1) / 2];
    }
    free(times);
    return count > 0;
}

/* The probe has said so, or a whole round has gone by without it. */
static bool has_left(const struct rankings *rankings, const struct ranked *row, uint64_t since_ns)
{
    return row->history_count == 0 || (row->history[row->history_count - 1].time_ns < since_ns &&
                                       (row->gone || rankings->round - row->latest.round > 1));
}

static void update_rows(const struct rankings *rankings, struct ranking *ranking, uint64_t since_ns)
{
    struct ranked *row;
    struct ranked *next;

    RB_FOREACH_SAFE (row, ranked_tree, &ranking->tree, next)
        if (has_left(rankings, row, since_ns) || !find_typical(row, since_ns))
            forget(ranking, row);
}

static void sort_rows(struct ranking *ranking)
{
    struct ranked *row;

    free(ranking->rows);
    ranking->rows = calloc(ranking->held + 1, sizeof(const struct ranked *));
    ranking->count = 0;
    if (ranking->rows == NULL)
        return;
    RB_FOREACH (row, ranked_tree, &ranking->tree)
        ranking->rows[ranking->count++] = row; // NOLINT(clang-analyzer-unix.Malloc): not freed
    qsort(ranking->rows, ranking->count, sizeof(const struct ranked *), heaviest_first);
}

static void sum_shaders(struct ranking *shaders, struct ranking *draws)
{
    struct ranked *draw;

    empty(shaders);
    RB_FOREACH (draw, ranked_tree, &draws->tree) {
        const uint64_t shader = draw->latest.shader; // NOLINT(clang-analyzer-unix.Malloc)
        struct ranked *const row = shader != 0 ? row_for(shaders, shader, true) : NULL;

        if (row != NULL) {
            row->latest.subject = WIRE_OF_SHADER;
            row->latest.shader = shader;
            row->latest.calls++;
            row->samples += draw->samples;
            row->typical_ns += draw->typical_ns;
        }
    }
}

void rankings_rank(struct rankings *rankings, uint64_t now_ns, uint64_t window_ns)
{
    const uint64_t since_ns = rankings->whole_run ? 0 : now_ns - min_u64(now_ns, window_ns);

    for (enum wire_subject subject = 0; subject < WIRE_SUBJECT_LIMIT; subject++) {
        if (subject == WIRE_OF_SHADER && !rankings->shaders_sampled)
            sum_shaders(&rankings->of[subject], &rankings->of[WIRE_OF_DRAW]);
        else
            update_rows(rankings, &rankings->of[subject], since_ns);
        sort_rows(&rankings->of[subject]);
    }
}

void rankings_copy(struct rankings *copy, const struct rankings *rankings)
{
    *copy = *rankings;
    for (enum wire_subject subject = 0; subject < WIRE_SUBJECT_LIMIT; subject++) {
        const struct ranking *const ranking = &rankings->of[subject];

        copy->of[subject] = (struct ranking){0};
        for (size_t i = 0; i < ranking->count; i++) {
            const struct ranked *const original = ranking->rows[i];
            struct ranked *const row = row_for(&copy->of[subject], original->latest.key, true);

            if (row == NULL)
                break;
            for (size_t point = 0; point < original->history_count; point++)
                remember(row, original->history[point], true);
            row->latest = original->latest;
            row->samples = original->samples;
            row->typical_ns = original->typical_ns;
        }
        sort_rows(&copy->of[subject]);
    }
}

void rankings_clear(struct rankings *rankings)
{
    for (enum wire_subject subject = 0; subject < WIRE_SUBJECT_LIMIT; subject++)
        empty(&rankings->of[subject]);
    *rankings = (struct rankings){.whole_run = rankings->whole_run};
}

const char *hash_format(uint64_t hash, char text[HASH_TEXT_SIZE])
{
    text[0] = '\0';
    if (hash != 0)
        snprintf(text, HASH_TEXT_SIZE, "%016" PRIx64, hash);
    return text;
}

const char *sampling_method_name(const struct wire_sampling *sampling)
{
    static const char *const names[WIRE_METHOD_LIMIT] = {
        [WIRE_METHOD_INLINE] = "inline",
        [WIRE_METHOD_ISOLATED] = "isolated",
        [WIRE_METHOD_OFF] = "off",
        [WIRE_METHOD_UNSUPPORTED] = "unsupported",
    };

    return names[sampling->method];
}

double sampling_overhead_percent(const struct wire_sampling *sampling)
{
    return sampling->period_ns > 0 ? 100 * (double)sampling->spent_ns / (double)sampling->period_ns
                                   : NAN;
}

const char *sampling_excuse(const struct wire_sampling *sampling, enum wire_timer timer)
{
    if (sampling->method == WIRE_METHOD_OFF)
        return "Draw timing is off.";
    if (timer == WIRE_TIMER_NONE)
        return "This driver has no GPU timers, so draws cannot be timed.";
    if (sampling->method == WIRE_METHOD_UNSUPPORTED)
        return "This driver defers its work, so inline timestamps would miss it. Use isolated.";
    return "Nothing has been timed yet.";
}
