#include "monitor/outputs/view/spread.h"

#include <math.h>
#include <stdio.h>

#define AXIS_WIDTH 8

/* More would be narrower than the model's bins, and some would stay empty for that reason alone. */
#define BUCKETS_MAX 80

struct spread {
    double low_ns;
    double high_ns;
    int count;
    int thickness; /* of a bucket, in columns */
    uint64_t frames[BUCKETS_MAX];
    uint64_t most;
};

static int bucket_of(const struct spread *spread, double ns)
{
    const double along = log(fmax(ns, 1) / spread->low_ns) / log(spread->high_ns / spread->low_ns);

    return clamp((int)floor(along * spread->count), 0, spread->count - 1);
}

static struct spread count_frames(const struct histogram *histogram, double budget_ns, int width)
{
    const int thickness = (width + BUCKETS_MAX - 1) / BUCKETS_MAX;
    struct spread spread = {
        .low_ns = fmin(budget_ns / 2, fmax(0.9 * histogram_quantile(histogram, 0), 1)),
        .high_ns = fmax(budget_ns * 4, 1.1 * histogram_max(histogram)),
        .count = width / thickness,
        .thickness = thickness,
    };

    for (size_t bin = histogram->low; bin < histogram->high; bin++) {
        const uint64_t count = histogram->bins[bin].count;

        if (count > 0) {
            uint64_t *const frames =
                &spread
                     .frames[bucket_of(&spread, (double)histogram->bins[bin].sum / (double)count)];

            *frames += count;
            spread.most = *frames > spread.most ? *frames : spread.most;
        }
    }
    return spread;
}

static struct area from_bucket(struct area area, const struct spread *spread, int bucket)
{
    take_left(&area, bucket * spread->thickness);
    return area;
}

/* 1, 2, 5, 10 ms and so on, as far as they fit beside the budget and each other. */
static void draw_ticks(struct area line, const struct spread *spread, double budget_ns)
{
    static const double factors[] = {1, 2, 5};
    struct area budget = from_bucket(line, spread, bucket_of(spread, budget_ns));
    const int budget_left = budget.left;
    int free_from = line.left;

    terminal_put(&budget, ROLE_ACCENT, "%s%.1f budget", terminal_glyphs()->up, ns_to_ms(budget_ns));
    for (int i = 0;; i++) {
        const double ns = factors[i % 3] * pow(10, floor(i / 3.0));
        struct area rest = from_bucket(line, spread, bucket_of(spread, ns));
        char text[METRIC_TEXT_SIZE];
        const int width = 1 + snprintf(text, sizeof text, "%g ms", ns_to_ms(ns));

        if (ns > spread->high_ns)
            return;
        if (ns >= spread->low_ns && rest.left >= free_from && width <= rest.width &&
            (rest.left + width < budget_left || rest.left > budget.left)) {
            terminal_put(&rest, ROLE_FAINT, "%s%s", terminal_glyphs()->corner, text);
            free_from = rest.left + 2;
        }
    }
}

static void draw_title(struct area line, const struct stream *stream)
{
    static const enum metric shown[] = {METRIC_P50_MS, METRIC_P95_MS, METRIC_P99_MS, METRIC_MAX_MS};
    char value[METRIC_TEXT_SIZE];
    char text[2 * METRIC_TEXT_SIZE];

    terminal_write(&line, ROLE_STRONG, " All frames");
    terminal_write(&line, ROLE_PLAIN, ", log scale");
    for (size_t i = 0; i < sizeof shown / sizeof shown[0]; i++) {
        if (snprintf(text, sizeof text, "  %.3s %s", metrics[shown[i]].heading,
                     metric_format(shown[i], stream->all.value[shown[i]], value)) > line.width)
            return;
        terminal_write(&line, ROLE_PLAIN, text);
    }
}

void spread_draw(struct area area, const struct stream *stream)
{
    const double budget_ns = (double)stream->budget.ns;

    draw_title(take_top(&area, 1), stream);
    take_right(&area, 1);

    struct area axis = take_left(&area, AXIS_WIDTH);
    const struct area ticks = take_bottom(&area, 1);
    if (stream->run.intervals.count == 0 || area.width < 1 || area.height < 1)
        return;

    const struct spread spread = count_frames(&stream->run.intervals, budget_ns, area.width);
    for (int row = 0; row < area.height; row++) {
        struct area line = take_top(&axis, 1);
        char most[METRIC_TEXT_SIZE];

        terminal_write_right(&line, ROLE_FAINT,
                             row == 0 ? terminal_glyphs()->tick : terminal_glyphs()->upright);
        if (row == 0)
            terminal_write_right(&line, ROLE_FAINT,
                                 metric_format(METRIC_FRAMES, (double)spread.most, most));
    }
    draw_ticks(ticks, &spread, budget_ns);
    for (int column = 0; column < spread.count * spread.thickness; column++) {
        const int bucket = column / spread.thickness;

        terminal_pillar(take_left(&area, 1),
                        bucket >= bucket_of(&spread, DROPPED_FOR_SURE * budget_ns) ? ROLE_BAD
                                                                                   : ROLE_ACCENT,
                        log1p((double)spread.frames[bucket]) / log1p((double)spread.most));
    }
}
