#include "monitor/model/limiter.h"

#include "monitor/model/dropped.h"

#include <math.h>
#include <stdio.h>

/* These are shares of a frame's time. */
#define SAME_RATE 0.03
#define STEADY_SPREAD 0.1
#define SPARE_TIME 0.1

#define HINT_MIN_FRAMES 30

static bool is_near(double ms, double wanted_ms, double tolerance)
{
    return fabs(ms - wanted_ms) <= tolerance * wanted_ms;
}

static bool is_steady(const struct totals *totals, const struct figures *figures)
{
    const double spread_ns =
        histogram_quantile(&totals->intervals, 0.75) - histogram_quantile(&totals->intervals, 0.25);

    return ns_to_ms(spread_ns) <= STEADY_SPREAD * figures->value[METRIC_P50_MS];
}

/* Jitter cancels in the mean, but a few hitches move it. */
static double usual_ms(const struct figures *figures)
{
    const double mean_ms = figures->value[METRIC_FRAME_MS];

    return is_near(mean_ms, figures->value[METRIC_P50_MS], SAME_RATE / 2)
               ? mean_ms
               : figures->value[METRIC_P50_MS];
}

enum limiter limiter_find(const struct totals *totals, const struct figures *figures,
                          struct frame_budget budget)
{
    if (totals->sums.split_frames == 0)
        return LIMITER_UNKNOWN;

    const double frame_ms = figures->value[METRIC_FRAME_MS];
    const double frames = (double)totals->sums.split_frames;
    const double buffer_ms = ns_to_ms((double)totals->sums.buffer_ns / frames);
    const double present_ms = figures->value[METRIC_PRESENT_MS] + buffer_ms;
    const double gpu_ms = fmax(figures->value[METRIC_GPU_MS], 0);
    const double idle_ms = ns_to_ms((double)totals->sums.idle_ns / frames) - buffer_ms;
    const double busy_ms = figures->value[METRIC_CPU_MS] - buffer_ms - idle_ms;
    const double budget_ms = ns_to_ms((double)budget.ns);
    const bool syncs = budget.swap_interval != 0;

    /* What the GPU does not account for of the waits. */
    const double spare_ms = present_ms + idle_ms - gpu_ms;
    const bool in_present = present_ms - gpu_ms > idle_ms || idle_ms < SPARE_TIME * frame_ms;

    if (fmax(busy_ms, gpu_ms) < (1 - SPARE_TIME) * frame_ms && budget.source != BUDGET_TARGET &&
        syncs && (in_present || budget.source == BUDGET_DETECTED) &&
        (is_near(frame_ms, budget_ms, SAME_RATE) ||
         is_near(figures->value[METRIC_P50_MS], budget_ms, SAME_RATE)))
        return LIMITER_VSYNC;
    if (!in_present && spare_ms > SPARE_TIME * frame_ms && is_steady(totals, figures))
        return LIMITER_CAP;

    /* Under vsync, work that overruns the budget is followed by a wait for the next refresh. */
    const bool overruns =
        syncs && busy_ms + gpu_ms > budget_ms &&
        dropped_is_in_step(usual_ms(figures) * (double)NS_PER_MS, budget_period_ns(budget));
    const double cpu_ms = busy_ms + (in_present ? 0 : fmax(spare_ms, 0));

    if (in_present && !overruns && spare_ms > fmax(cpu_ms, gpu_ms))
        return LIMITER_PRESENT;
    return gpu_ms > cpu_ms ? LIMITER_GPU : LIMITER_CPU;
}

const char *limiter_name(enum limiter limiter)
{
    static const char *const names[] = {
        [LIMITER_CPU] = "CPU", [LIMITER_GPU] = "GPU",         [LIMITER_VSYNC] = "vsync",
        [LIMITER_CAP] = "cap", [LIMITER_PRESENT] = "present",
    };

    return names[limiter];
}

/* Returns 0 if there is none. */
static double common_refresh_near(double hz)
{
    static const double rates_hz[] = {50, 72, 75, 85, 90, 100, 120, 144, 165, 180, 240, 360};

    for (size_t i = 0; i < sizeof rates_hz / sizeof rates_hz[0]; i++)
        if (is_near(hz, rates_hz[i], 0.005))
            return rates_hz[i];
    return 0;
}

void limiter_hint(const struct totals *totals, const struct figures *figures,
                  struct frame_budget budget, bool variable_refresh, char hint[HINT_SIZE])
{
    const enum limiter limiter = figures->limiter;
    const double fps = 1000 / usual_ms(figures);
    const bool off_budget = totals->intervals.count >= HINT_MIN_FRAMES && fps >= 1 &&
                            is_steady(totals, figures) &&
                            !is_near(1000 / fps, ns_to_ms((double)budget.ns), SAME_RATE);
    const double refresh_hz = common_refresh_near(fps);
    const bool slower = 1000 / fps > ns_to_ms((double)budget.ns);

    hint[0] = '\0';
    if (budget.source == BUDGET_TARGET)
        return;
    if (off_budget && limiter == LIMITER_PRESENT && budget.source == BUDGET_ASSUMED &&
        refresh_hz > 0)
        snprintf(hint, HINT_SIZE,
                 "steady %.0f FPS: if that is the display's rate, use --refresh=%.0f", refresh_hz,
                 refresh_hz);
    else if (off_budget && (limiter == LIMITER_CAP ||
                            (slower && (limiter == LIMITER_PRESENT || limiter == LIMITER_UNKNOWN))))
        snprintf(hint, HINT_SIZE, "steady %.0f FPS: if that is a cap, use --target-fps=%.0f", fps,
                 fps);
    else if (variable_refresh)
        snprintf(
            hint, HINT_SIZE,
            "variable refresh: the display waits for slow frames; set a goal with --target-fps");
}
