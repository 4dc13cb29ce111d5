/* The arithmetic of report and compare: exact figures, intervals, and draws matched across runs. */
#include "monitor/model/match.h"
#include "monitor/model/summary.h"
#include "tests/support/test.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define PAIRS 100

static int ascending(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

TEST_EACH(percentiles_and_lows_are_those_of_the_sorted_values, 40)
{
    static const double fractions[] = {0, 0.001, 0.5, 0.95, 0.99, 1};
    static double sorted[3000];
    uint64_t seed = index;
    const size_t count = 1 + random_below(&seed, index < 20 ? 50 : COUNT_OF(sorted));
    const uint64_t limit = UINT64_C(2) << random_below(&seed, 40);
    struct series series = {0};

    for (size_t i = 0; i < count; i++) {
        sorted[i] = (double)random_below(&seed, limit);
        series_add(&series, (uint64_t)sorted[i]);
    }
    qsort(sorted, count, sizeof sorted[0], ascending);
    series_sort(&series);
    for (size_t i = 0; i < COUNT_OF(fractions); i++) {
        const double rank = fractions[i] * (double)(count - 1);
        const double below = sorted[(size_t)rank];

        ck_assert_double_eq_tol(series_quantile(&series, fractions[i]),
                                below + fmod(rank, 1) * (sorted[(size_t)ceil(rank)] - below), 1e-2);
    }
    for (size_t one_in = 1; one_in <= 1000; one_in *= 10) {
        const size_t slowest = (count + one_in - 1) / one_in;
        double sum = 0;

        for (size_t i = count - slowest; i < count; i++)
            sum += sorted[i];
        ck_assert_double_eq_tol(series_top_mean(&series, one_in), sum / (double)slowest, 1e-2);
    }
    series_clear(&series);
}

static void add_frame(struct summary *summary, double interval_ns)
{
    struct frame frame = frame_blank();

    frame.index = summary->intervals.count;
    frame.interval_ns = (uint64_t)interval_ns;
    frame.end_ns = summary->end_ns + frame.interval_ns;
    frame.dropped = interval_ns > 16.7e6;
    summary_add(summary, &frame);
}

static void free_run(struct summary *summary)
{
    summary_clear(summary);
    free(summary);
}

TEST(a_spike_survives_in_the_plot_of_a_long_run)
{
    struct summary *const summary = calloc(1, sizeof *summary);
    uint64_t frames = 0;
    size_t spikes = 0;

    for (int i = 1; i <= 500000; i++)
        add_frame(summary, i % 70001 == 0 ? 90e6 : 1e6);
    for (const struct plot_step *step = summary->plot; step < summary->plot + PLOT_STEPS; step++) {
        frames += step->count;
        spikes += step->max_ns == 90000000 && step->min_ns == 1000000 && step->dropped;
    }
    ck_assert_uint_eq(frames, 500000);
    ck_assert_uint_eq(spikes, 7);
    ck_assert_uint_eq(summary->worst[6].interval_ns, 90000000);
    ck_assert_uint_eq(summary->worst[7].interval_ns, 1000000);
    free_run(summary);
}

static const struct shape {
    int frames;
    int found;          /* of PAIRS slowdowns of 5%, at least */
    double correlation; /* of neighbouring frames */
    double hitches;     /* their share of the frames */
    double swell;       /* of a scene that gets heavier and lighter alike in every run */
} shapes[] = {
    {1000, 100, 0, 0, 0},      {3000, 95, 0.9, 0.001, 0}, {600, 10, 0.9, 0, 0},
    {3000, 0, 0.99, 0.001, 0}, {3000, 50, 0.5, 0.02, 0},  {3000, 95, 0.9, 0, 0.4},
};

static struct summary *new_run(const struct shape *shape, double frame_ns, uint64_t *seed)
{
    struct summary *const summary = calloc(1, sizeof *summary);
    const double renewed = sqrt(1 - shape->correlation * shape->correlation);
    double wander = 0;

    for (int i = 0; i < shape->frames; i++) {
        /* Three of these add up to a bell curve with a variance of 1. */
        const double step = random_signed(seed) + random_signed(seed) + random_signed(seed);
        const bool hitch = fabs(random_signed(seed)) < shape->hitches;
        const double scene = 1 + shape->swell * sin(9.0 * i / shape->frames);

        wander = i == 0 ? step : shape->correlation * wander + renewed * step;
        add_frame(summary, frame_ns * scene * exp(0.06 * wander) +
                               (hitch ? 30e6 * fabs(random_signed(seed)) : 0));
    }
    summary_finish(summary);
    return summary;
}

TEST_EACH(runs_that_differ_by_chance_are_seldom_called_different, COUNT_OF(shapes))
{
    uint64_t seed = index;
    int alarms[32] = {0};
    int found = 0;

    for (int pair = 0; pair < PAIRS; pair++) {
        struct summary *const before = new_run(&shapes[index], 10e6, &seed);
        struct summary *const same = new_run(&shapes[index], 10e6, &seed);
        struct summary *const slower = new_run(&shapes[index], 10.5e6, &seed);

        for (size_t i = 0; summary_figures[i].name != NULL; i++)
            alarms[i] += change_direction(summary_change(before, same, &summary_figures[i])) != 0;
        found += change_direction(summary_change(before, slower, &summary_figures[0])) < 0;
        free_run(before);
        free_run(same);
        free_run(slower);
    }
    for (size_t i = 0; summary_figures[i].name != NULL; i++)
        ck_assert_msg(alarms[i] <= 5, "%s: %d alarms", summary_figures[i].name, alarms[i]);
    ck_assert_int_ge(found, shapes[index].found);
}

TEST(too_few_frames_get_no_interval)
{
    uint64_t seed = 1;
    const struct shape brief = {.frames = SERIES_PARTS - 1};
    struct summary *const before = new_run(&brief, 10e6, &seed);
    struct summary *const after = new_run(&brief, 20e6, &seed);

    for (const struct figure *figure = summary_figures; figure->name != NULL; figure++)
        ck_assert_double_nan(summary_change(before, after, figure).low);
    free_run(before);
    free_run(after);
}

static int direction_of_samples(size_t count, double after_ns, uint64_t *seed)
{
    struct series runs[2] = {0};

    for (size_t i = 0; i < 2 * count; i++)
        series_add(&runs[i % 2],
                   (uint64_t)((i % 2 == 0 ? 1e6 : after_ns) * exp(0.1 * random_signed(seed))));
    series_sort(&runs[0]);
    series_sort(&runs[1]);

    const struct change change = change_of_samples(
        &runs[0], &runs[1], series_quantile(&runs[0], 0.5), series_quantile(&runs[1], 0.5));
    series_clear(&runs[0]);
    series_clear(&runs[1]);
    return change_direction(change);
}

TEST_EACH(a_draw_is_judged_on_few_samples_or_many, 4)
{
    const size_t count = (size_t[]){6, 12, 40, 400}[index];
    uint64_t seed = index;
    int alarms = 0;

    for (int pair = 0; pair < PAIRS; pair++) {
        alarms += direction_of_samples(count, 1e6, &seed) != 0;
        ck_assert_int_eq(direction_of_samples(count, 1.3e6, &seed), 1);
    }
    ck_assert_int_le(alarms, 5);
}

static void rank(struct rankings *rankings, const struct cost *costs, size_t count)
{
    rankings->whole_run = true;
    for (size_t i = 0; i < count; i++)
        rankings_add(rankings, &costs[i], 0);
    rankings_rank(rankings, 0, 0);
}

TEST(draws_are_found_again_after_an_edit)
{
    static const struct cost old[] = {
        {.key = 1, .shader = 10, .count = 30, .gpu_ns = 100, .label = "same"},
        {.key = 2, .shader = 20, .count = 60, .gpu_ns = 100, .label = "edited", .site = "a.c:1"},
        {.key = 3, .shader = 30, .count = 90, .gpu_ns = 100, .label = "grown"},
        {.key = 4, .shader = 40, .count = 12, .gpu_ns = 50, .label = "removed"},
    };
    static const struct cost new[] = {
        {.key = 1, .shader = 10, .count = 30, .gpu_ns = 101, .label = "same"},
        {.key = 5, .shader = 21, .count = 60, .gpu_ns = 900, .label = "edited", .site = "a.c:9"},
        {.key = 6, .shader = 30, .count = 99, .gpu_ns = 110, .label = "grown"},
        {.key = 7, .shader = 50, .count = 12, .gpu_ns = 70, .label = "added"},
    };
    static const uint64_t keys[][2] = {{2, 5}, {0, 7}, {4, 0}, {3, 6}, {1, 1}};
    struct rankings before = {0};
    struct rankings after = {0};
    size_t count;

    rank(&before, old, COUNT_OF(old));
    rank(&after, new, COUNT_OF(new));

    struct match *matches = match_rankings(&before, &after, WIRE_OF_DRAW, &count);
    ck_assert_uint_eq(count, COUNT_OF(keys));
    for (size_t i = 0; i < count; i++) {
        ck_assert_uint_eq(matches[i].before ? matches[i].before->latest.key : 0, keys[i][0]);
        ck_assert_uint_eq(matches[i].after ? matches[i].after->latest.key : 0, keys[i][1]);
    }
    free(matches);

    matches = match_rankings(&before, &after, WIRE_OF_SHADER, &count);
    ck_assert_uint_eq(matches[0].before->latest.key, 20);
    ck_assert_uint_eq(matches[0].after->latest.key, 21);
    free(matches);
    rankings_clear(&before);
    rankings_clear(&after);
}

TEST(a_whole_run_ranks_more_draws_than_a_live_view_holds)
{
    struct rankings rankings = {.whole_run = true};

    for (uint64_t key = 1; key <= RANKING_ROWS_MAX + 1; key++)
        rankings_add(&rankings, &(struct cost){.key = key, .gpu_ns = key}, 0);
    rankings_rank(&rankings, 0, 0);
    ck_assert_uint_eq(rankings.of[WIRE_OF_DRAW].rows[0]->latest.key, RANKING_ROWS_MAX + 1);
    rankings_clear(&rankings);
}
