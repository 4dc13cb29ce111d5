#include "monitor/model/summary.h"

#include <math.h>

const struct figure summary_figures[] = {
    {"fps_avg", "FPS", METRIC_FPS, OF_INTERVALS, FIGURE_RATE, 1},
    {"fps_low_1pct", "1% low FPS", METRIC_LOW_1, OF_INTERVALS, FIGURE_RATE, 100},
    {"fps_low_0_1pct", "0.1% low FPS", METRIC_LOW_0_1, OF_INTERVALS, FIGURE_RATE, 1000},
    {"interval_ms.mean", "frame ms, mean", METRIC_FRAME_MS, OF_INTERVALS, FIGURE_MEAN, 0},
    {"interval_ms.p50", "frame ms, p50", METRIC_P50_MS, OF_INTERVALS, FIGURE_QUANTILE, 0.5},
    {"interval_ms.p95", "frame ms, p95", METRIC_P95_MS, OF_INTERVALS, FIGURE_QUANTILE, 0.95},
    {"interval_ms.p99", "frame ms, p99", METRIC_P99_MS, OF_INTERVALS, FIGURE_QUANTILE, 0.99},
    {"interval_ms.max", "frame ms, max", METRIC_MAX_MS, OF_INTERVALS, FIGURE_QUANTILE, 1},
    {"gpu_ms.mean", "GPU ms, mean", METRIC_GPU_MS, OF_GPU_TIMES, FIGURE_MEAN, 0},
    {"gpu_ms.p50", "GPU ms, p50", METRIC_GPU_MS, OF_GPU_TIMES, FIGURE_QUANTILE, 0.5},
    {"gpu_ms.p95", "GPU ms, p95", METRIC_GPU_MS, OF_GPU_TIMES, FIGURE_QUANTILE, 0.95},
    {"gpu_ms.p99", "GPU ms, p99", METRIC_GPU_MS, OF_GPU_TIMES, FIGURE_QUANTILE, 0.99},
    {"gpu_ms.max", "GPU ms, max", METRIC_GPU_MS, OF_GPU_TIMES, FIGURE_QUANTILE, 1},
    {"cpu_ms.mean", "CPU ms, mean", METRIC_CPU_MS, OF_TOTALS, FIGURE_MEAN, 0},
    {"present_ms.mean", "present ms, mean", METRIC_PRESENT_MS, OF_TOTALS, FIGURE_MEAN, 0},
    {"draws_per_frame", "draws a frame", METRIC_DRAWS, OF_TOTALS, FIGURE_MEAN, 0},
    {"frames", "frames", METRIC_FRAMES, OF_TOTALS, FIGURE_COUNT, 0},
    {"dropped", "dropped", METRIC_DROPPED, OF_TOTALS, FIGURE_COUNT, 0},
    {"dropped_pct", "dropped %", METRIC_FRAME_MS, OF_INTERVALS, FIGURE_DROPPED_PCT, 0},
    {"missed", "missed refreshes", METRIC_MISSED, OF_TOTALS, FIGURE_COUNT, 0},
    {0},
};

static void merge_step(struct plot_step *into, struct plot_step step)
{
    if (step.count == 0)
        return;
    if (into->count == 0 || step.min_ns < into->min_ns)
        into->min_ns = step.min_ns;
    if (step.max_ns >= into->max_ns) {
        into->max_ns = step.max_ns;
        into->max_end_ns = step.max_end_ns;
    }
    into->count += step.count;
    into->sum_ns += step.sum_ns;
    into->dropped |= step.dropped;
}

/* Steps double in length as the run outgrows them, and keep their extremes. */
static void plot(struct summary *summary, const struct frame *frame)
{
    const uint64_t since_ns = frame->end_ns - summary->start_ns;
    const uint64_t ns = frame->interval_ns;

    for (; since_ns >> summary->step_bits >= PLOT_STEPS; summary->step_bits++) {
        for (size_t i = 1; i < PLOT_STEPS && summary->intervals.count > 0; i++) {
            merge_step(&summary->plot[i / 2], summary->plot[i]);
            summary->plot[i] = (struct plot_step){0};
        }
    }
    merge_step(&summary->plot[since_ns >> summary->step_bits],
               (struct plot_step){1, (double)ns, ns, ns, frame->end_ns, frame->dropped});
}

static void keep_if_worst(struct summary *summary, const struct frame *frame)
{
    size_t place = summary->worst_count;

    summary->worst_count += summary->worst_count < SUMMARY_WORST;
    for (; place > 0 && summary->worst[place - 1].interval_ns < frame->interval_ns; place--)
        if (place < SUMMARY_WORST)
            summary->worst[place] = summary->worst[place - 1];
    if (place < SUMMARY_WORST)
        summary->worst[place] = *frame;
}

void summary_add(struct summary *summary, const struct frame *frame)
{
    if (summary->totals.sums.frames == 0)
        summary->start_ns = frame->end_ns;
    summary->end_ns = frame->end_ns;
    summary->budget = frame->budget;
    totals_add_frame(&summary->totals, frame);
    if (frame->gpu_ns != NS_UNKNOWN)
        totals_add_gpu(&summary->totals, frame);
    if (frame->dropped) {
        totals_add_verdict(&summary->totals, frame);
        totals_add_cause(&summary->totals, frame);
    }
    if (frame->interval_ns == NS_UNKNOWN)
        return;
    plot(summary, frame);
    keep_if_worst(summary, frame);
    if (frame->dropped)
        series_add(&summary->drops, summary->intervals.count);
    if (frame->gpu_ns != NS_UNKNOWN)
        series_add(&summary->gpu_times, frame->gpu_ns);
    series_add(&summary->intervals, frame->interval_ns);
}

void summary_finish(struct summary *summary)
{
    summary->figures = totals_figures(&summary->totals);
    summary->figures.limiter = limiter_find(&summary->totals, &summary->figures, summary->budget);
    series_sort(&summary->intervals);
    series_sort(&summary->gpu_times);
}

void summary_clear(struct summary *summary)
{
    series_clear(&summary->intervals);
    series_clear(&summary->gpu_times);
    series_clear(&summary->drops);
}

static const struct series *series_of(const struct summary *summary, const struct figure *figure)
{
    return figure->of == OF_GPU_TIMES ? &summary->gpu_times : &summary->intervals;
}

double summary_value(const struct summary *summary, const struct figure *figure)
{
    const struct series *const series = series_of(summary, figure);

    if (figure->of == OF_TOTALS)
        return summary->figures.value[figure->like];
    switch (figure->kind) {
    case FIGURE_RATE:
        return (double)NS_PER_S / series_top_mean(series, (size_t)figure->parameter);
    case FIGURE_QUANTILE:
        return ns_to_ms(series_quantile(series, figure->parameter));
    case FIGURE_DROPPED_PCT:
        return 100 * (double)summary->drops.count / (double)series->count;
    default:
        return ns_to_ms(series_top_mean(series, 1));
    }
}

struct change summary_change(const struct summary *before, const struct summary *after,
                             const struct figure *figure)
{
    const struct series *const a = series_of(before, figure);
    const struct series *const b = series_of(after, figure);

    /* No interval is given for a maximum, which is one frame. */
    if (figure->of == OF_TOTALS || (figure->kind == FIGURE_QUANTILE && figure->parameter == 1))
        return (struct change){summary_value(before, figure), summary_value(after, figure), NAN,
                               NAN};
    switch (figure->kind) {
    case FIGURE_RATE:
        return change_inverted(change_of_top_mean(a, b, (size_t)figure->parameter), NS_PER_S);
    case FIGURE_QUANTILE:
        return change_scaled(change_of_quantile(a, b, figure->parameter), ns_to_ms(1));
    case FIGURE_DROPPED_PCT:
        return change_scaled(change_of_share(a, &before->drops, b, &after->drops), 100);
    default:
        return change_scaled(change_of_top_mean(a, b, 1), ns_to_ms(1));
    }
}
