/* Causes, limiters and hints, on a model of a program and its driver. */
#include "tests/support/feed.h"
#include "tests/support/test.h"

#include <math.h>
#include <string.h>

/* What one frame asks for, in milliseconds. */
struct load {
    double compile, upload, sync, gpu, computing, sleep, present;
};

struct machine {
    double vsync_hz;
    double cap_fps;   /* the program sleeps to keep to this */
    bool queues;      /* a swap waits for the GPU to finish the frame before, and not its own */
    bool finishes;    /* the program waits for the GPU in every frame */
    bool waits_later; /* the driver waits in the next frame's first call, and not in the swap */
};

static double gpu_free_ms;
static double buffer_free_ms;

static struct stall stall_of(double ms)
{
    return (struct stall){(uint32_t)(ms * 1000), (uint32_t)(ms * 950)};
}

static void play(struct feed *feed, const struct machine *machine, struct load load)
{
    const double start = ns_to_ms((double)feed->now_ns);
    const double work = load.compile + load.upload + load.sync + load.computing + load.sleep;
    const double waited = fmax(start, buffer_free_ms);
    const double submit =
        fmax(waited + work, machine->cap_fps > 0 ? start + 1000 / machine->cap_fps - 0.2 : 0);
    const double previous_done = gpu_free_ms;

    gpu_free_ms = fmax(gpu_free_ms, submit) + load.gpu;

    const double swap = machine->finishes ? gpu_free_ms : submit;
    double end = fmax(swap, machine->queues ? previous_done : gpu_free_ms) + 0.2 + load.present;
    if (machine->vsync_hz > 0)
        end = ceil(end * machine->vsync_hz / 1000) * 1000 / machine->vsync_hz;
    buffer_free_ms = machine->waits_later ? end : 0;
    if (machine->waits_later)
        end = swap + 0.2 + load.present;

    struct frame frame = frame_blank();
    frame.interval_ns = feed_ns(end - start);
    frame.present_ns = feed_ns(end - swap);
    frame.gpu_ns = feed_ns(load.gpu);
    frame.busy_us = (uint32_t)(1000 * (load.compile + load.upload + load.computing));
    frame.stalls[WIRE_STALL_COMPILE] = stall_of(load.compile);
    frame.stalls[WIRE_STALL_UPLOAD] = stall_of(load.upload);
    frame.stalls[WIRE_STALL_SYNC] = stall_of(load.sync + swap - submit);
    frame.stalls[WIRE_STALL_ACQUIRE] = stall_of(waited - start);
    frame.calls[WIRE_STALL_COMPILE] = call_number("glLinkProgram", strlen("glLinkProgram"));
    feed_add(feed, frame);
}

static const struct machine machines[] = {
    {0},
    {.vsync_hz = 60},
    {.queues = true},
    {.vsync_hz = 60, .queues = true},
    {.cap_fps = 60, .queues = true},
    {.vsync_hz = 60, .finishes = true},
    {.vsync_hz = 60, .waits_later = true},
};

static struct load usual_load(uint64_t *seed)
{
    return (struct load){.upload = 1 + 0.3 * random_signed(seed),
                         .gpu = 5 + 0.5 * random_signed(seed),
                         .computing = 6 + 0.5 * random_signed(seed)};
}

TEST_EACH(planted_hitches_get_their_causes, COUNT_OF(machines))
{
    static const enum cause causes[] = {CAUSE_COMPILE, CAUSE_UPLOAD, CAUSE_SYNC,   CAUSE_GPU,
                                        CAUSE_CPU,     CAUSE_CPU,    CAUSE_PRESENT};
    const size_t spacing = 20;
    const size_t hitches = 700;
    struct feed *const feed = feed_start(60);
    uint64_t seed = index;
    unsigned found[CAUSE_COUNT] = {0};

    for (size_t i = 1; i <= hitches * spacing; i++) {
        struct load load = usual_load(&seed);
        double *const parts[] = {&load.compile,   &load.upload, &load.sync,   &load.gpu,
                                 &load.computing, &load.sleep,  &load.present};

        if (i % spacing == spacing / 2)
            *parts[i / spacing % COUNT_OF(parts)] += 40 + 32 * random_signed(&seed);
        play(feed, &machines[index], load);
    }
    stream_end(feed->stream, 0);
    for (size_t i = 1; i < feed->settled_count; i++) {
        const struct frame *const frame = &feed->settled[i];
        const enum cause planted = causes[i / spacing % COUNT_OF(causes)];

        found[frame->cause]++;
        /* The frame after a hitch has the wait for the refresh, and nothing else to show for it. */
        if (machines[index].waits_later && i % spacing == spacing / 2 + 1 && planted != CAUSE_GPU)
            continue;
        if (frame->cause != (frame->dropped ? planted : CAUSE_NONE))
            ck_abort_msg("frame %zu: %s for %s", i, cause_name(frame->cause), cause_name(planted));
    }
    feed_sample(feed, 0);
    for (enum cause cause = CAUSE_COMPILE; cause < CAUSE_COUNT; cause++) {
        ck_assert_uint_gt(found[cause], 60);
        ck_assert_uint_eq(feed->stream->all.causes[cause], found[cause]);
    }
}

static const struct {
    struct load hitch;
    const char *description;
} described[] = {
    {{.compile = 20, .computing = 1}, "compile (19 ms in glLinkProgram)"},
    {{.upload = 8, .computing = 7, .gpu = 5}, "upload (8.0 ms in such calls)"},
    {{.compile = 40, .computing = 7, .present = 60}, "compile (38 ms in glLinkProgram)"},
    {{.compile = 20, .computing = 7, .present = 80}, "present (90 ms in the call)"},
    {{.computing = 30}, "cpu (30 ms computing)"},
    {{.sleep = 29, .computing = 1}, "cpu (30 ms asleep or waiting)"},
    {{.gpu = 40}, "gpu (40 ms of rendering)"},
    {{.present = 45}, "present (50 ms in the call)"},
};

TEST_EACH(a_drop_is_described_by_its_call_and_time, COUNT_OF(described))
{
    const struct machine machine = {.vsync_hz = 60};
    struct feed *const feed = feed_start(60);
    char text[CAUSE_TEXT_SIZE];

    for (size_t i = 0; i < 20; i++)
        play(feed, &machine, (struct load){.computing = 7, .gpu = 5});
    play(feed, &machine, described[index].hitch);
    ck_assert_str_eq(cause_describe(&feed->stream->latest_drop, text),
                     described[index].description);
}

TEST_EACH(a_sleep_is_blamed_though_the_gpu_used_some_of_the_spare_time, 2)
{
    const struct machine machine = {.vsync_hz = 60, .finishes = index == 1};
    struct feed *const feed = feed_start(60);

    for (size_t i = 0; i < 20; i++)
        play(feed, &machine, (struct load){.computing = 1, .gpu = 6});
    play(feed, &machine, (struct load){.computing = 1, .gpu = 12, .sleep = 17});
    ck_assert_int_eq(feed->stream->latest_drop.cause, CAUSE_CPU);
}

TEST(a_deep_queue_does_not_hide_the_frame_that_filled_it)
{
    struct feed *const feed = feed_start(60);
    struct frame frame = frame_blank();

    for (size_t i = 0; i <= 70; i++) {
        frame.present_ns = i == 70 ? 30 * NS_PER_MS : 0;
        frame.interval_ns = frame.present_ns + 200 * NS_PER_US;
        frame.gpu_ns = i == 30 ? 40 * NS_PER_MS : 100 * NS_PER_US;
        feed_add(feed, frame);
    }
    ck_assert_int_eq(feed->stream->latest_drop.cause, CAUSE_GPU);
}

TEST(a_drop_waits_for_its_gpu_time_to_get_its_cause)
{
    struct feed *const feed = feed_start(60);
    struct frame frame = frame_blank();

    feed_frames(feed, 20, 5);
    frame.interval_ns = 40 * NS_PER_MS;
    frame.present_ns = 35 * NS_PER_MS;
    frame.gpu_pending = true;

    const uint64_t slow = feed_add(feed, frame);
    ck_assert_double_eq(feed_sample(feed, 200)->all.value[METRIC_DROPPED], 1);
    stream_add_gpu(feed->stream, slow, 34 * NS_PER_MS);
    ck_assert_int_eq(feed->stream->latest_drop.cause, CAUSE_GPU);
}

TEST(intervals_alone_give_no_cause_and_no_limiter)
{
    struct feed *const feed = feed_start(60);
    struct frame frame = frame_blank();

    frame.interval_ns = 40 * NS_PER_MS;
    for (size_t i = 0; i < 50; i++)
        feed_add(feed, frame);

    const struct stream *const stream = feed_sample(feed, 0);
    ck_assert_uint_eq(stream->all.causes[CAUSE_NONE], 50);
    ck_assert_int_eq(stream->all.limiter, LIMITER_UNKNOWN);
    ck_assert_double_nan(stream->all.value[METRIC_CPU_MS]);
    ck_assert_double_nan(stream->all.value[METRIC_DRAWS]);
}

static const struct {
    struct machine machine;
    struct load load;
    enum limiter limiter;
    enum cause cause; /* of the last frame */
    const char *option;
} steady[] = {
    {{.vsync_hz = 60}, {.computing = 4, .gpu = 11}, LIMITER_VSYNC, CAUSE_NONE, NULL},
    {{.vsync_hz = 60}, {.computing = 18, .gpu = 2}, LIMITER_CPU, CAUSE_CPU, NULL},
    {{.vsync_hz = 60}, {.computing = 3, .gpu = 14}, LIMITER_GPU, CAUSE_GPU, NULL},
    {{.queues = true}, {.computing = 15, .gpu = 22}, LIMITER_GPU, CAUSE_GPU, NULL},
    {{.queues = true}, {.computing = 22, .gpu = 15}, LIMITER_CPU, CAUSE_CPU, NULL},
    {{.finishes = true}, {.computing = 4, .gpu = 20}, LIMITER_GPU, CAUSE_GPU, NULL},
    {{.vsync_hz = 0}, {.computing = 3, .gpu = 1}, LIMITER_CPU, CAUSE_NONE, NULL},
    {{.vsync_hz = 0}, {.computing = 1, .gpu = 1, .present = 3}, LIMITER_PRESENT, CAUSE_NONE, NULL},
    {{.cap_fps = 30, .queues = true},
     {.computing = 4, .gpu = 5},
     LIMITER_CAP,
     CAUSE_CPU,
     "--target-fps=30"},
    {{.cap_fps = 60, .queues = true}, {.computing = 4, .gpu = 5}, LIMITER_CAP, CAUSE_NONE, NULL},
    {{.vsync_hz = 144}, {.computing = 1, .gpu = 1}, LIMITER_PRESENT, CAUSE_NONE, "--refresh=144"},
    {{.vsync_hz = 60, .waits_later = true},
     {.computing = 4, .gpu = 5},
     LIMITER_VSYNC,
     CAUSE_NONE,
     NULL},
    {{.vsync_hz = 144, .waits_later = true},
     {.computing = 1, .gpu = 1},
     LIMITER_PRESENT,
     CAUSE_NONE,
     "--refresh=144"},
};

TEST_EACH(a_steady_load_has_its_limiter_and_hint, COUNT_OF(steady))
{
    struct feed *const feed = feed_start(0);

    for (size_t i = 0; i < 200; i++)
        play(feed, &steady[index].machine, steady[index].load);

    const struct stream *const stream = feed_sample(feed, 0);
    ck_assert_int_eq(stream->windows[0].figures.limiter, steady[index].limiter);
    stream_end(feed->stream, 0);
    ck_assert_int_eq(feed->settled[200].cause, steady[index].cause);
    if (steady[index].option != NULL)
        assert_contains(stream->hint, steady[index].option);
    else
        ck_assert_str_eq(stream->hint, "");
}

TEST(variable_refresh_is_named_until_a_target_is_set)
{
    struct feed *const feed = feed_start(60);

    feed->stream->display.variable = true;
    assert_contains(feed_sample(feed, 0)->hint, "variable refresh");
    feed->model.settings.budget.source = BUDGET_TARGET;
    feed_frame(feed, 10, false);
    ck_assert_str_eq(feed_sample(feed, 0)->hint, "");
}
