#include "monitor/model/totals.h"

#include "monitor/model/cause.h"

#include <math.h>
#include <string.h>

/* A stream's first frame holds all that the program did to start up. It is counted, and no more. */
static bool is_averaged(const struct frame *frame)
{
    return frame->interval_ns != NS_UNKNOWN;
}

/* Sums wrap, so that a `sign` of UINT64_MAX takes the frame out. */
static void sum_frame(struct totals *totals, const struct frame *frame, uint64_t sign)
{
    if (frame->draws != DRAWS_UNKNOWN) {
        totals->sums.draw_frames += sign;
        totals->sums.draws += sign * frame->draws;
    }
    if (frame->present_ns != NS_UNKNOWN) {
        const struct waits waits = cause_waits(frame);

        totals->sums.split_frames += sign;
        totals->sums.cpu_ns += sign * (frame->interval_ns - frame->present_ns);
        totals->sums.present_ns += sign * frame->present_ns;
        totals->sums.idle_ns += sign * waits.idle_ns;
        totals->sums.buffer_ns += sign * waits.buffer_ns;
    }
}

void totals_add_frame(struct totals *totals, const struct frame *frame)
{
    totals->sums.frames++;
    if (is_averaged(frame)) {
        sum_frame(totals, frame, 1);
        histogram_add(&totals->intervals, frame->interval_ns);
    }
}

void totals_add_gpu(struct totals *totals, const struct frame *frame)
{
    if (is_averaged(frame)) {
        totals->sums.gpu_frames++;
        totals->sums.gpu_ns += frame->gpu_ns;
    }
}

void totals_add_verdict(struct totals *totals, const struct frame *frame)
{
    totals->sums.dropped += frame->dropped;
    totals->sums.missed += frame->missed;
}

void totals_remove_verdict(struct totals *totals, const struct frame *frame)
{
    totals->sums.dropped -= frame->dropped;
    totals->sums.missed -= frame->missed;
}

void totals_add_cause(struct totals *totals, const struct frame *frame)
{
    totals->sums.causes[frame->cause] += frame->dropped;
}

void totals_remove_cause(struct totals *totals, const struct frame *frame)
{
    totals->sums.causes[frame->cause] -= frame->dropped;
}

void totals_remove_frame(struct totals *totals, const struct frame *frame)
{
    totals->sums.frames--;
    if (!is_averaged(frame))
        return;
    sum_frame(totals, frame, UINT64_MAX);
    histogram_remove(&totals->intervals, frame->interval_ns);
    if (frame->gpu_ns != NS_UNKNOWN) {
        totals->sums.gpu_frames--;
        totals->sums.gpu_ns -= frame->gpu_ns;
    }
}

void totals_clear(struct totals *totals)
{
    memset(&totals->sums, 0, sizeof totals->sums);
    histogram_clear(&totals->intervals);
}

static double mean(uint64_t sum, uint64_t count)
{
    return count > 0 ? (double)sum / (double)count : NAN;
}

static double rate_of(double interval_ns)
{
    return interval_ns > 0 ? (double)NS_PER_S / interval_ns : NAN;
}

struct figures totals_figures(const struct totals *totals)
{
    const struct histogram *const intervals = &totals->intervals;
    const double frame_ns = mean(intervals->sum, intervals->count);
    const uint64_t split = totals->sums.split_frames;
    struct figures figures = {
        .value = {
            /* Frames over the time they took. A mean of each frame's rate would favour the quick.
             */
            [METRIC_FPS] = totals->sums.frames > 0 ? rate_of(frame_ns) : 0,
            [METRIC_FRAME_MS] = ns_to_ms(frame_ns),
            [METRIC_CPU_MS] = ns_to_ms(mean(totals->sums.cpu_ns, split)),
            [METRIC_PRESENT_MS] = ns_to_ms(mean(totals->sums.present_ns, split)),
            [METRIC_GPU_MS] = ns_to_ms(mean(totals->sums.gpu_ns, totals->sums.gpu_frames)),
            [METRIC_P50_MS] = ns_to_ms(histogram_quantile(intervals, 0.5)),
            [METRIC_P95_MS] = ns_to_ms(histogram_quantile(intervals, 0.95)),
            [METRIC_P99_MS] = ns_to_ms(histogram_quantile(intervals, 0.99)),
            [METRIC_MAX_MS] = ns_to_ms(histogram_max(intervals)),
            [METRIC_LOW_1] = rate_of(histogram_top_mean(intervals, 100)),
            [METRIC_LOW_0_1] = rate_of(histogram_top_mean(intervals, 1000)),
            [METRIC_DRAWS] = mean(totals->sums.draws, totals->sums.draw_frames),
            [METRIC_FRAMES] = (double)totals->sums.frames,
            [METRIC_DROPPED] = (double)totals->sums.dropped,
            [METRIC_MISSED] = (double)totals->sums.missed,
        }};

    memcpy(figures.causes, totals->sums.causes, sizeof figures.causes);
    return figures;
}
