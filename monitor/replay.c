#include "monitor/replay.h"

#include "monitor/events.h"
#include "monitor/outputs/batch.h"
#include "monitor/outputs/view/verdict.h"
#include "monitor/outputs/view/view.h"
#include "monitor/sources/seeker.h"

#include <err.h>
#include <math.h>

#define HIGHEST_SPEED 1000

/* A jump to a drop stops this far past it, so that it has its verdict and is seen in context. */
#define PAST_DROP_NS (500 * NS_PER_MS)

struct replay {
    struct model model;
    struct seeker seeker;
    struct view view;
    struct events events;
    uint64_t period_ns;
    uint64_t played_ns; /* on the clock: when the model was last moved */
    bool over;
};

static void stop_at_the_end(struct replay *replay)
{
    replay->view.paused =
        replay->view.paused || replay->seeker.time_ns == replay->view.status.length_ns;
}

static void jump(struct replay *replay, uint64_t time_ns)
{
    seeker_jump(&replay->seeker, min_u64(time_ns, replay->view.status.length_ns),
                replay->period_ns);
    stop_at_the_end(replay);
}

static void jump_to_drop(struct replay *replay, bool later)
{
    struct view *const view = &replay->view;
    const struct playback *const playback = replay->seeker.playback;
    const uint64_t origin_ns = replay->model.origin_ns;
    const uint64_t from_ns =
        view->cursor_ns != 0 ? view->cursor_ns - origin_ns : replay->seeker.time_ns;

    if (view->shown == NULL)
        return;

    const uint64_t drop_ns =
        later ? playback_next_drop_ns(playback, view->shown->surface, from_ns)
              : playback_previous_drop_ns(playback, view->shown->surface, from_ns);
    if (drop_ns == NS_UNKNOWN) {
        view->message = later ? NO_LATER_DROP : NO_EARLIER_DROP;
        return;
    }
    jump(replay, drop_ns + PAST_DROP_NS);
    view->paused = true;
    view->cursor_ns = origin_ns + drop_ns;
}

static void on_request(struct replay *replay, enum view_request request)
{
    struct view *const view = &replay->view;

    if (request == VIEW_QUIT)
        replay->over = true;
    else if (request == VIEW_SEEK)
        jump(replay, view->seek_ns);
    else if (request == VIEW_NEXT_DROP || request == VIEW_PREVIOUS_DROP)
        jump_to_drop(replay, request == VIEW_NEXT_DROP);
    else if (request == VIEW_FASTER || request == VIEW_SLOWER)
        view->status.rate =
            view_next_rate(view->status.rate, request == VIEW_FASTER ? 1 : -1, HIGHEST_SPEED);
}

static void play(struct replay *replay, uint64_t now_ns)
{
    struct view *const view = &replay->view;
    /* The time that we spent stopped is not played. */
    const uint64_t passed_ns = min_u64(now_ns - replay->played_ns, 2 * replay->period_ns);
    const uint64_t step_ns = (uint64_t)((double)passed_ns * view->status.rate);

    replay->played_ns = now_ns;
    if (replay->seeker.time_ns == view->status.length_ns)
        jump(replay, step_ns);
    else if (step_ns > replay->period_ns * 8)
        jump(replay, replay->seeker.time_ns + step_ns);
    else
        seeker_play(&replay->seeker,
                    min_u64(replay->seeker.time_ns + step_ns, view->status.length_ns));
    stop_at_the_end(replay);
    view_draw(view);
}

static void step(struct replay *replay)
{
    struct view *const view = &replay->view;
    const bool was_paused = view->paused;
    const struct awakening woken =
        events_wait(&replay->events, view->has_keys, view->held_up, -1,
                    was_paused ? NEVER : replay->played_ns + replay->period_ns);

    replay->over = woken.signalled || woken.output_gone;
    for (enum view_request request = woken.terminal ? VIEW_REDRAW : VIEW_IDLE;
         request != VIEW_IDLE && !replay->over; request = view_read_key(view)) {
        on_request(replay, request);
        view_draw(view);
    }

    const uint64_t now_ns = clock_now_ns();
    if (was_paused)
        replay->played_ns = now_ns;
    else if (!view->paused && now_ns >= replay->played_ns + replay->period_ns)
        play(replay, now_ns);
    /* Nobody could make it go on. */
    replay->over = replay->over || (view->paused && !view->has_keys);
}

static int show(struct replay *replay)
{
    struct view *const view = &replay->view;

    seeker_survey(&replay->seeker);
    jump(replay, min_u64(replay->period_ns, NS_PER_S / 4));
    if (!events_open(&replay->events))
        return EXIT_TROUBLE;
    if (!view_open(view, &replay->model)) {
        warnx("cannot use this terminal; --batch prints the samples");
        return EXIT_TROUBLE;
    }
    replay->played_ns = clock_now_ns();
    for (view_draw(view); !replay->over;)
        step(replay);
    view_close(view);

    jump(replay, view->status.length_ns);
    model_sample(&replay->model, replay->model.sample.now_ns, true);
    verdict_write_summary(stdout, &replay->model.sample);
    return 0;
}

/* The samples that a live run would have printed, without waiting between them. */
static int print(struct replay *replay, enum output output)
{
    const uint64_t length_ns = replay->view.status.length_ns;
    struct seeker *const seeker = &replay->seeker;
    int error = 0;

    while (error == 0 && length_ns - seeker->time_ns > replay->period_ns) {
        seeker_play(seeker, seeker->time_ns + replay->period_ns);
        error = batch_write(output, &replay->model.sample);
    }
    if (error == 0) {
        playback_feed(seeker->playback, &seeker->cursor, &replay->model, length_ns);
        model_sample(&replay->model, replay->model.origin_ns + length_ns, true);
        error = batch_write(output, &replay->model.sample);
    }
    return batch_succeeded(error) ? 0 : EXIT_TROUBLE;
}

int replay(const struct options *options)
{
    static struct replay state;
    struct replay *const replay = &state;
    struct playback *const playback = playback_open(options);

    if (playback == NULL)
        return EXIT_TROUBLE;
    replay->model.settings = options->model;
    replay->seeker.playback = playback;
    replay->seeker.model = &replay->model;
    replay->period_ns = (uint64_t)llround((double)NS_PER_S / options->hz);
    replay->view.status = (struct view_status){
        .rate = 1,
        .path = options->files[0],
        .replaying = true,
        .length_ns = playback_length_ns(playback),
    };

    const int status = options->output == OUTPUT_AUTO && view_is_possible()
                           ? show(replay)
                           : print(replay, options->output);
    seeker_clear(&replay->seeker);
    model_clear(&replay->model);
    playback_close(playback);
    return status;
}
