#include "probe/vulkan/rounds.h"

#include "probe/link.h"
#include "probe/lock.h"
#include "probe/vulkan/device.h"
#include "probe/vulkan/showing.h"

#include <stdatomic.h>

/* How many frames before its present a buffer may be recorded. */
#define LEAD_FRAMES 3

/* After so many a round is given up, because its stream has stopped or its buffers are too old. */
#define PATIENCE_FRAMES 32

/*
 * Marks that come while a frame is being recorded are used partly by it and partly by the next,
 * and those of calls whose counts change are never used. A second try mends both.
 */
#define REHEARSALS_MAX 2

/* What adding a call to the steps of a buffer takes. A clock would cost more than it measured. */
#define LISTING_NS 15

#define FILTER_WORDS 64

struct new_marks {
    uint32_t count;
    struct mark items[MARKS_MAX];
    const struct step *firsts[MARKS_MAX];
};

static void count_twins(struct new_marks *marks, const struct steps *frame)
{
    uint64_t filter[FILTER_WORDS] = {0};

    for (uint32_t i = 0; i < marks->count; i++)
        filter[marks->items[i].key / 64 % FILTER_WORDS] |= UINT64_C(1) << marks->items[i].key % 64;
    for (const struct step *step = frame->items; step < frame->items + frame->count; step++) {
        if (step->type != STEP_CALL)
            continue;

        const uint64_t keys[] = {step->call.key, step->call.loose_key};

        for (size_t k = 0; k < 2 && step->call.may_open; k++)
            if ((filter[keys[k] / 64 % FILTER_WORDS] >> keys[k] % 64 & 1) != 0)
                for (uint32_t i = 0; i < marks->count; i++)
                    marks->items[i].twins +=
                        marks->items[i].key == keys[k] && step < marks->firsts[i];
    }
}

/* Gives a mark to each run of calls that are in one part, and that one pair can go round. */
static void find_marks(const struct vk_device *device, struct new_marks *marks)
{
    const struct steps *const frame = &device->round.steps;
    const struct step *first = NULL;
    bool broken = false;

    for (const struct step *step = frame->items; step < frame->items + frame->count; step++) {
        const struct step_call *const call = &step->call;

        broken |= step->type == STEP_BREAK;
        if (step->type != STEP_CALL)
            continue;
        if (first != NULL && call->part == first->call.part &&
            (call->joined || (!broken && step->depth == first->depth))) {
            marks->items[marks->count - 1].calls++;
        } else if (call->part != NO_PART && marks->count < MARKS_MAX) {
            const bool changed =
                device->round.rehearsals > 0 && !marks_have_key(&device->marks, call->key);

            first = marks->firsts[marks->count] = step;
            marks->items[marks->count++] =
                (struct mark){.key = changed ? call->loose_key : call->key, .calls = 1};
        } else {
            first = NULL;
        }
        broken = false;
    }
    count_twins(marks, frame);
}

static void rehearse(struct vk_device *device, struct plan *plan)
{
    struct new_marks marks;

    marks.count = 0;
    find_marks(device, &marks);
    marks.items[0].with_empty = plan_take_floor(plan) != NO_PART;
    marks_set(device, marks.items, marks.count);
    device->round.rehearsals++;
    device->round.frames = 0;
}

/* Returns whether each part's calls are in pairs of their own. The others are marked as missed. */
static bool check_pairs(struct plan *plan, const struct steps *frame)
{
    bool fit = true;

    for (const struct step *step = frame->items; step < frame->items + frame->count; step++) {
        if (step->type != STEP_CALL)
            continue;

        struct pair *const pair = step->call.pair;
        const uint32_t part = step->call.part;

        if (pair != NULL && !pair->shown) {
            pair->shown = true;
            pair->part = part;
        }
        if (part != (pair != NULL ? pair->part : NO_PART)) {
            plan_miss(plan, part);
            if (pair != NULL)
                plan_miss(plan, pair->part);
            fit = false;
        }
    }
    return fit;
}

static void give_parts(struct lane *lane, struct batch_list *frame)
{
    struct batch *batch;

    probe_lock();
    TAILQ_FOREACH (batch, frame, link) {
        for (struct pair *pair = batch->now.pairs; pair != NULL; pair = pair->next) {
            const uint32_t part = pair->empty ? plan_take_floor(&lane->plan) : pair->part;

            if (part != NO_PART && pair->span == NULL &&
                (pair->span = span_open(&lane->work.spans, part)) == NULL)
                plan_miss(&lane->plan, part);
        }
    }
    probe_unlock();
}

static uint32_t count_cuts(const struct batch_list *frame)
{
    const struct batch *batch;
    uint32_t cuts = 0;

    TAILQ_FOREACH (batch, frame, link)
        for (const struct pair *pair = batch->now.pairs; pair != NULL; pair = pair->next)
            cuts += 2;
    return cuts;
}

static bool list_frame(struct steps *steps, const struct batch_list *frame)
{
    const struct batch *batch;

    steps_restart(steps, true);
    TAILQ_FOREACH (batch, frame, link)
        steps_append(steps, &batch->steps);
    return steps->whole && steps->count != 0;
}

/* Returns whether the plan is done with. */
static bool advance(struct vk_device *device, struct lane *lane, struct batch_list *frame)
{
    struct round *const round = &device->round;
    struct plan *const plan = &lane->plan;
    const uint32_t cuts = count_cuts(frame);

    if (round->rehearsals > 0 && cuts == 0 && round->frames <= LEAD_FRAMES)
        return false;
    if (list_frame(&round->steps, frame)) {
        showing_show(device, plan, &round->steps);
        if (check_pairs(plan, &round->steps) || round->rehearsals == REHEARSALS_MAX) {
            give_parts(lane, frame);
            plan->cuts = cuts;
            return true;
        }
        rehearse(device, plan);
    }
    plan->cost_ns += cuts * device->core.cut_guess_ns;
    if (round->frames <= PATIENCE_FRAMES)
        return false;
    plan_restart(plan);
    return true;
}

static void end_round(struct vk_device *device)
{
    device->marks.listing = false;
    marks_set(device, NULL, 0);
    device->round = (struct round){.steps = device->round.steps};
}

void rounds_take_frame(struct vk_device *device, struct lane *lane, struct batch_list *frame)
{
    struct round *const round = &device->round;
    struct plan *const plan = &lane->plan;

    device->frames++;
    batches_give_spans(frame, &lane->work);
    plan->held = plan_is_active(plan);
    if (round->owner == NULL)
        return;
    round->frames++;
    if (round->owner != lane || !plan_is_active(plan) || link_serial() == 0) {
        if (round->owner == lane || round->frames > 2 * PATIENCE_FRAMES)
            end_round(device);
        return;
    }
    const uint64_t start_ns = clock_now_ns();

    plan->held = !advance(device, lane, frame);
    if (!plan->held)
        end_round(device);
    plan->cost_ns += clock_now_ns() - start_ns + atomic_exchange(&device->marks.cost_ns, 0) +
                     (uint64_t)batches_count_draws(frame) * LISTING_NS;
}

void rounds_prepare(struct vk_device *device, const struct lane *lane)
{
    if (device->round.owner == NULL && plan_is_active(&lane->plan) && link_serial() != 0 &&
        device->timestamps.ready) {
        device->round.owner = lane;
        device->marks.listing = true;
    }
}
