#include "monitor/model/cause.h"

#include "monitor/model/dropped.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

/* A frame is a yardstick if it was not dropped, or took at most this share of the dropped one. */
#define QUICKER 0.8

/* Most drivers let this many frames queue up for the GPU before they hold the program up. */
#define QUEUED_FRAMES 3

/* In budgets: less growth than this is noise. */
#define NOTICEABLE 0.1

/* A frame that grew by this share of the usual wait may have missed the refresh by that alone. */
#define MOST_SPARE 0.75

/* A wait for the refresh can be in the last two. */
enum part {
    COMPILE,
    UPLOAD,
    SYNC,
    GPU,
    COMPUTING,
    ASLEEP,
    PRESENT,
    PARTS,
};

/* The parts add up to the interval. */
struct split {
    double ns[PARTS];
};

static double at_least_zero(double value)
{
    return value > 0 ? value : 0;
}

static double stall_ns(const struct frame *frame, enum wire_stall_kind kind)
{
    return (double)frame->stalls[kind].total_us * (double)NS_PER_US;
}

/* As the thread saw it, and so with nothing for the GPU. */
static struct split split_thread(const struct frame *frame)
{
    struct split split = {
        {stall_ns(frame, WIRE_STALL_COMPILE), stall_ns(frame, WIRE_STALL_UPLOAD),
         stall_ns(frame, WIRE_STALL_SYNC), [PRESENT] = (double)frame->present_ns}};
    const double working_ns = split.ns[COMPILE] + split.ns[UPLOAD];
    const double own_ns = at_least_zero((double)(frame->interval_ns - frame->present_ns) -
                                        working_ns - split.ns[SYNC]);

    /* Compiling and uploading are taken to keep the thread busy, and sync calls to let it sleep. */
    if (frame->busy_us != US_UNKNOWN)
        split.ns[ASLEEP] = at_least_zero(
            own_ns - at_least_zero((double)frame->busy_us * (double)NS_PER_US - working_ns));
    split.ns[COMPUTING] = own_ns - split.ns[ASLEEP];

    /* Sleep in the first call on the window is a wait for the buffer that a present took. */
    if (frame->stalls[WIRE_STALL_ACQUIRE].total_us > 0) {
        const double held_ns = fmin(split.ns[ASLEEP], stall_ns(frame, WIRE_STALL_ACQUIRE));

        split.ns[ASLEEP] -= held_ns;
        split.ns[PRESENT] += held_ns;
    }
    return split;
}

struct waits cause_waits(const struct frame *frame)
{
    /* A short cut for quick frames: this runs several times for each. */
    if (frame->busy_us == US_UNKNOWN)
        return (struct waits){(uint64_t)frame->stalls[WIRE_STALL_SYNC].total_us * NS_PER_US, 0};

    const struct split split = split_thread(frame);
    const uint64_t buffer_ns =
        (uint64_t)at_least_zero(split.ns[PRESENT] - (double)frame->present_ns);

    return (struct waits){(uint64_t)(split.ns[ASLEEP] + split.ns[SYNC]) + buffer_ns, buffer_ns};
}

/*
 * The GPU holds a thread up in the present, or in any call once its queue is full. A program
 * that syncs in every frame waits for it there; a sync out of the blue is the program's own doing.
 */
static void charge_gpu(struct split *split, double gpu_ns, bool always_syncs)
{
    const enum part waits[] = {PRESENT, always_syncs ? SYNC : ASLEEP, ASLEEP};

    for (size_t i = 0; i < sizeof waits / sizeof waits[0]; i++) {
        const double taken_ns = at_least_zero(fmin(gpu_ns - split->ns[GPU], split->ns[waits[i]]));

        split->ns[waits[i]] -= taken_ns;
        split->ns[GPU] += taken_ns;
    }
}

/* Its own GPU time, or what is left of that of a frame which may still be in the queue. */
static double gpu_load_ns(const struct frame_ring *ring, uint64_t position)
{
    const uint64_t first = frame_before(ring, position, CAUSE_HISTORY);
    double load_ns = 0;

    for (uint64_t at = first; at <= position; at++) {
        const struct frame *const frame = frame_at(ring, at);

        if (frame->gpu_ns != NS_UNKNOWN && frame->interval_ns != NS_UNKNOWN &&
            (double)frame->gpu_ns > load_ns)
            load_ns = (double)frame->gpu_ns;
        if (at < position && (frame->dropped || position - at > QUEUED_FRAMES))
            load_ns = at_least_zero(load_ns - (double)frame->interval_ns);
    }
    return load_ns;
}

/* What the frames before a dropped one were like. */
struct habit {
    unsigned count; /* of the quicker ones, whose means follow */
    struct split usual;
    double gpu_ns;
    bool always_syncs;
};

static struct habit find_habit(const struct frame_ring *ring, uint64_t position)
{
    const uint64_t first = frame_before(ring, position, DROPPED_NEIGHBOURS);
    const uint64_t quicker_ns = (uint64_t)(QUICKER * (double)frame_at(ring, position)->interval_ns);
    struct habit habit = {0};
    unsigned syncing = 0;
    unsigned gpu_count = 0;

    for (uint64_t at = first; at < position; at++) {
        const struct frame *const frame = frame_at(ring, at);

        syncing += frame->stalls[WIRE_STALL_SYNC].total_us > 0;
        if ((frame->dropped && frame->interval_ns > quicker_ns) ||
            frame->interval_ns == NS_UNKNOWN || frame->present_ns == NS_UNKNOWN)
            continue;

        const struct split split = split_thread(frame);
        for (enum part part = 0; part < PARTS; part++)
            habit.usual.ns[part] += split.ns[part];
        habit.count++;
        if (frame->gpu_ns != NS_UNKNOWN) {
            /* While the queue fills, frames are quick although the GPU is not. */
            habit.gpu_ns += (double)min_u64(frame->gpu_ns, frame->interval_ns);
            gpu_count++;
        }
    }
    habit.always_syncs = 4 * syncing > 3 * (position - first);
    for (enum part part = 0; part < PARTS && habit.count > 0; part++)
        habit.usual.ns[part] /= habit.count;
    habit.gpu_ns /= gpu_count > 0 ? gpu_count : 1;
    return habit;
}

/*
 * Work that misses a refresh is followed by a wait for the next, which is no cause of its own.
 * That is so if the parts ahead of the wait come to more than `spare_ns`.
 */
static void excuse_vsync(struct split *split, double spare_ns, const struct frame *frame)
{
    const double period_ns = budget_period_ns(frame->budget);
    double ahead_ns = 0;

    if (frame->budget.swap_interval == 0 ||
        !dropped_is_in_step((double)frame->interval_ns, period_ns))
        return;
    for (enum part part = 0; part < PARTS; part++) {
        const double ns = split->ns[part];

        if (part >= ASLEEP && ahead_ns > spare_ns)
            split->ns[part] = ns - period_ns;
        ahead_ns += ns;
    }
}

/* Returns CAUSE_NONE if none has more than `least_ns`. */
static enum cause largest(const struct split *split, double least_ns)
{
    static const enum cause causes[PARTS] = {CAUSE_COMPILE, CAUSE_UPLOAD, CAUSE_SYNC,   CAUSE_GPU,
                                             CAUSE_CPU,     CAUSE_CPU,    CAUSE_PRESENT};
    double ns[CAUSE_COUNT] = {[CAUSE_NONE] = least_ns};
    enum cause most = CAUSE_NONE;

    for (enum part part = 0; part < PARTS; part++) {
        ns[causes[part]] += at_least_zero(split->ns[part]);
        if (ns[causes[part]] > ns[most])
            most = causes[part];
    }
    return most;
}

static enum cause most_grown(const struct frame *frame, struct split split, double gpu_ns,
                             const struct habit *habit)
{
    const double budget = (double)frame->budget.ns;
    const double noise_ns = NOTICEABLE * budget;
    const double *const usual = habit->usual.ns;
    const double spare_ns =
        MOST_SPARE * (usual[ASLEEP] + usual[PRESENT] - (habit->always_syncs ? 0 : habit->gpu_ns));
    const double work_ns = (double)frame->interval_ns - split.ns[ASLEEP] - split.ns[PRESENT];
    const bool at_the_edge = work_ns + (habit->always_syncs ? 0 : gpu_ns) > budget - noise_ns / 2;

    for (enum part part = 0; part < PARTS; part++)
        split.ns[part] -= usual[part];

    /* A driver may go on compiling in a thread of its own, which the present then waits for. */
    if (split.ns[COMPILE] > budget && split.ns[PRESENT] > 0 &&
        split.ns[PRESENT] < 2 * split.ns[COMPILE]) {
        split.ns[COMPILE] += split.ns[PRESENT];
        split.ns[PRESENT] = 0;
    }
    charge_gpu(&split, gpu_ns - habit->gpu_ns, habit->always_syncs);
    excuse_vsync(&split, at_the_edge ? -budget : fmax(spare_ns, noise_ns), frame);
    return largest(&split, noise_ns);
}

static enum cause largest_part(const struct frame *frame, struct split split, double gpu_ns,
                               bool always_syncs)
{
    const double budget = (double)frame->budget.ns;

    charge_gpu(&split, gpu_ns, always_syncs);
    excuse_vsync(&split, (1 - NOTICEABLE / 2) * budget, frame);
    /* A GPU that the thread has to wait for is at work beside it all along. */
    if (split.ns[GPU] > NOTICEABLE * budget)
        split.ns[GPU] = gpu_ns;
    return largest(&split, 0);
}

void cause_find(const struct frame_ring *ring, uint64_t position)
{
    struct frame *const frame = frame_at(ring, position);

    if (frame->judged || frame->present_ns == NS_UNKNOWN)
        return;

    const struct habit habit = find_habit(ring, position);
    const struct split whole = split_thread(frame);
    const double gpu_ns = gpu_load_ns(ring, position);
    enum cause cause = habit.count > 0 ? most_grown(frame, whole, gpu_ns, &habit) : CAUSE_NONE;

    /* A program on the edge of its budget drops frames that are no different from the rest. */
    if (cause == CAUSE_NONE)
        cause = largest_part(frame, whole, gpu_ns, habit.always_syncs);

    const double spent_ns[CAUSE_COUNT] = {
        [CAUSE_COMPILE] = whole.ns[COMPILE],
        [CAUSE_UPLOAD] = whole.ns[UPLOAD],
        [CAUSE_SYNC] = whole.ns[SYNC],
        [CAUSE_GPU] = gpu_ns,
        [CAUSE_CPU] = whole.ns[COMPUTING] + whole.ns[ASLEEP],
        [CAUSE_PRESENT] = whole.ns[PRESENT],
    };
    frame->cause = (uint8_t)cause;
    frame->cause_us = ns_to_us((uint64_t)spent_ns[cause]);
}

const char *cause_name(enum cause cause)
{
    static const char *const names[CAUSE_COUNT] = {"",    "compile", "upload", "sync",
                                                   "gpu", "cpu",     "present"};

    return names[cause];
}

static const char *thread_state(const struct frame *frame)
{
    if (frame->busy_us == US_UNKNOWN || frame->present_ns == NS_UNKNOWN)
        return "before the present";

    const struct split split = split_thread(frame);
    if (split.ns[ASLEEP] > 3 * split.ns[COMPUTING])
        return "asleep or waiting";
    return split.ns[COMPUTING] > 3 * split.ns[ASLEEP] ? "computing" : "computing and waiting";
}

const char *cause_describe(const struct frame *frame, char text[CAUSE_TEXT_SIZE])
{
    const enum cause cause = frame->cause;
    const char *where = "in such calls";
    const char *call = "";
    uint32_t us = frame->cause_us;

    if (cause == CAUSE_GPU) {
        const bool own = frame->gpu_ns != NS_UNKNOWN && 2 * ns_to_us(frame->gpu_ns) >= us;

        where = own ? "of rendering" : "of rendering an earlier frame";
    } else if (cause == CAUSE_CPU) {
        where = thread_state(frame);
    } else if (cause == CAUSE_PRESENT && frame->calls[WIRE_STALL_ACQUIRE] != 0 &&
               us / 2 > ns_to_us(frame->present_ns)) {
        where = "waiting for a buffer in ";
        call = call_name(frame->calls[WIRE_STALL_ACQUIRE]);
        us -= ns_to_us(frame->present_ns);
    } else if (cause == CAUSE_PRESENT) {
        where = frame->gpu_ns != NS_UNKNOWN ? "in the call" : "in the call, GPU time unknown";
    } else if (cause != CAUSE_NONE && frame->calls[cause - CAUSE_COMPILE] != 0) {
        where = "in ";
        call = call_name(frame->calls[cause - CAUSE_COMPILE]);
        us = frame->stalls[cause - CAUSE_COMPILE].call_us;
    }
    if (us == 0)
        snprintf(text, CAUSE_TEXT_SIZE, "%s", cause_name(cause));
    else
        snprintf(text, CAUSE_TEXT_SIZE, "%s (%.*f ms %s%s)", cause_name(cause), us < 9950,
                 us / 1000.0, where, call);
    return text;
}

/* More than the probe has stalling calls. The first stays empty. */
static char call_names[UINT8_MAX + 1][WIRE_NAME_SIZE];

static bool is_c_name(const char *name, size_t length)
{
    for (size_t i = 0; i < length; i++) {
        const bool letter = (name[i] | ' ') >= 'a' && (name[i] | ' ') <= 'z';

        if (!letter && name[i] != '_' && (name[i] < '0' || name[i] > '9'))
            return false;
    }
    return length > 0 && length < WIRE_NAME_SIZE;
}

uint8_t call_number(const char *name, size_t length)
{
    if (!is_c_name(name, length))
        return 0;
    for (unsigned number = 1; number <= UINT8_MAX; number++) {
        char *const known = call_names[number];

        if (known[0] == '\0')
            memcpy(known, name, length);
        if (known[length] == '\0' && memcmp(known, name, length) == 0)
            return (uint8_t)number;
    }
    return 0;
}

const char *call_name(uint8_t number)
{
    return call_names[number];
}
