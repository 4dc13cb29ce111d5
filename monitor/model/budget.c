#include "monitor/model/budget.h"

#include <math.h>
#include <stdio.h>

static unsigned periods_in(struct frame_budget budget)
{
    const bool one = budget.source == BUDGET_TARGET || budget.swap_interval == 0 ||
                     budget.swap_interval == SWAP_INTERVAL_UNKNOWN;

    return one ? 1 : budget.swap_interval;
}

struct frame_budget budget_choose(struct budget setting, double refresh_ns, uint8_t swap_interval)
{
    const bool detected = setting.source < BUDGET_DETECTED && refresh_ns > 0;
    const double period_ns = detected ? refresh_ns : (double)NS_PER_S / setting.hz;
    struct frame_budget budget = {0, detected ? BUDGET_DETECTED : setting.source, swap_interval};

    budget.ns = (uint64_t)(period_ns * periods_in(budget) + 0.5);
    return budget;
}

double budget_period_ns(struct frame_budget budget)
{
    return (double)budget.ns / periods_in(budget);
}

double budget_hz(struct frame_budget budget)
{
    return (double)NS_PER_S / budget_period_ns(budget);
}

const char *budget_source_name(enum budget_source source)
{
    if (source >= BUDGET_REFRESH)
        return "given";
    return source == BUDGET_DETECTED ? "detected" : "assumed";
}

const char *budget_describe(struct frame_budget budget, char text[BUDGET_TEXT_SIZE])
{
    const int length =
        snprintf(text, BUDGET_TEXT_SIZE, "%g %s (%s)", round(100 * budget_hz(budget)) / 100,
                 budget.source == BUDGET_TARGET ? "FPS" : "Hz", budget_source_name(budget.source));

    if (periods_in(budget) > 1)
        snprintf(text + length, BUDGET_TEXT_SIZE - (size_t)length, ", swap interval %u",
                 periods_in(budget));
    return text;
}
