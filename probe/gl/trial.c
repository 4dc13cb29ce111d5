#include "probe/gl/trial.h"

#include "ipc/clock.h"

#define FIRST_TURNS 8
#define FRAMES_TO_ACQUIT 3
#define FRAMES_TO_CONVICT 5

/* More than an idle GPU takes to start on a batch. */
#define LATE_NS (300 * NS_PER_US)

/* Light frames show nothing either way. They are tried ever more rarely, until the scene grows. */
void trial_next_frame(struct trial *trial, uint32_t draws)
{
    if (draws > 2 * trial->most_draws && trial->turn > FIRST_TURNS)
        trial->turn = FIRST_TURNS / 2;
    if (trial->turn < FIRST_TURNS && draws > trial->most_draws)
        trial->most_draws = draws;
    trial->turn += draws > 0 || trial->has_control;
    trial->running = trial->verdict == TRIAL_OPEN &&
                     (trial->turn < FIRST_TURNS || (trial->turn & (trial->turn - 1)) == 0 ||
                      trial->frames_against > 0);
    trial->has_control = false;
    trial->window_drawn = false;
}

/* How long after `from`, on a clock that wraps; 0 if before. */
static uint64_t after(uint64_t ticks, uint64_t from, uint64_t mask)
{
    const uint64_t difference = (ticks - from) & mask;

    return difference <= mask / 2 ? difference : 0;
}

static bool is_far_later(uint64_t late_ns, uint64_t enclosed_ns)
{
    return late_ns > LATE_NS && late_ns > 3 * enclosed_ns;
}

bool trial_hear(struct trial *trial, const struct testimony *batch)
{
    const uint64_t mask = batch->tick_mask;
    const uint64_t enclosed_ns = after(batch->closing_ticks, batch->opening_ticks, mask);
    const uint64_t idle_ns = after(batch->opening_ticks, batch->last_end_ticks, mask);
    const uint64_t late_ns =
        min_u64(after(batch->opening_ticks, batch->flushing_ticks, mask), idle_ns);
    const uint64_t surely_late_ns =
        min_u64(after(batch->opening_ticks, batch->flushed_ticks, mask), idle_ns);

    if (batch->role == TRIAL_CONTROL) {
        trial->sums = (struct trial_sums){.control_ns = surely_late_ns};
    } else {
        trial->sums.enclosed_ns += enclosed_ns;
        trial->sums.late_ns += late_ns;
    }
    if (batch->role == TRIAL_WITNESS) {
        trial->sums.surely_late_ns += surely_late_ns;
        trial->sums.witnessed_ns += enclosed_ns;
    }
    return trial->verdict == TRIAL_IN_ORDER || !is_far_later(late_ns, enclosed_ns);
}

void trial_weigh(struct trial *trial)
{
    const struct trial_sums sums = trial->sums;

    trial->sums = (struct trial_sums){0};
    if (trial->verdict != TRIAL_OPEN)
        return;
    if (sums.enclosed_ns > 2 * sums.late_ns) {
        trial->frames_for++;
        trial->frames_against = 0;
    } else if (is_far_later(sums.surely_late_ns, sums.witnessed_ns)) {
        trial->frames_against =
            sums.surely_late_ns > 3 * sums.control_ns ? trial->frames_against + 1 : 0;
    } else if (sums.late_ns <= LATE_NS || sums.late_ns <= 3 * sums.enclosed_ns) {
        trial->frames_against = 0;
    }
    if (trial->frames_for == FRAMES_TO_ACQUIT)
        trial->verdict = TRIAL_IN_ORDER;
    else if (trial->frames_against == FRAMES_TO_CONVICT)
        trial->verdict = TRIAL_DEFERS;
}
