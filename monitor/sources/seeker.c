#include "monitor/sources/seeker.h"

#include "monitor/memory.h"

#include <stdlib.h>

/* Fewer rows than this are played again in a few milliseconds. */
#define SPACING_ROWS 20000

/* A copy holds the frames of its windows, and must stand for several times as many. */
#define ROWS_PER_HELD_FRAME 8

/* A file gives a model no texts, so the streams are all that it owns. */
static void copy_model(struct model *copy, const struct model *model)
{
    *copy = *model;
    copy->sample.stream_count = 0;
    for (size_t i = 0; i < model->stream_count; i++)
        copy->streams[i] = memory_check(stream_copy(model->streams[i]));
}

static size_t rows_of(struct playback_cursor cursor)
{
    return cursor.frames + cursor.samples;
}

static bool is_worth_keeping(const struct seeker *seeker)
{
    const struct model *const model = seeker->model;
    uint64_t cost_rows = 0;

    for (size_t i = 0; i < model->stream_count; i++)
        cost_rows += SPACING_ROWS + ROWS_PER_HELD_FRAME * (model->streams[i]->ring.end -
                                                           model->streams[i]->ring.first);
    return rows_of(seeker->cursor) >=
           rows_of(seeker->checkpoints[seeker->checkpoint_count - 1].cursor) + cost_rows;
}

static void keep(struct seeker *seeker)
{
    struct model *const copy = memory_new(sizeof *copy);

    copy_model(copy, seeker->model);
    seeker->checkpoints[seeker->checkpoint_count++] =
        (struct checkpoint){seeker->time_ns, seeker->cursor, copy};
}

void seeker_play(struct seeker *seeker, uint64_t time_ns)
{
    playback_feed(seeker->playback, &seeker->cursor, seeker->model, time_ns);
    model_sample(seeker->model, seeker->model->origin_ns + time_ns, false);
    seeker->time_ns = time_ns;
}

void seeker_survey(struct seeker *seeker)
{
    const uint64_t stride_ns = playback_length_ns(seeker->playback) / CHECKPOINTS_MAX;

    keep(seeker);
    for (uint64_t i = 1; i < CHECKPOINTS_MAX; i++) {
        seeker_play(seeker, i * stride_ns);
        if (is_worth_keeping(seeker))
            keep(seeker);
    }
}

void seeker_jump(struct seeker *seeker, uint64_t time_ns, uint64_t period_ns)
{
    const uint64_t before_ns = time_ns - min_u64(time_ns, period_ns);
    const struct checkpoint *nearest = &seeker->checkpoints[seeker->checkpoint_count - 1];

    while (nearest > seeker->checkpoints && nearest->time_ns >= before_ns)
        nearest--;
    if (seeker->time_ns >= before_ns || seeker->time_ns < nearest->time_ns) {
        model_clear(seeker->model);
        copy_model(seeker->model, nearest->model);
        seeker->cursor = nearest->cursor;
    }
    if (before_ns > 0)
        seeker_play(seeker, before_ns);
    seeker_play(seeker, time_ns);
}

void seeker_clear(struct seeker *seeker)
{
    while (seeker->checkpoint_count > 0) {
        struct model *const model = seeker->checkpoints[--seeker->checkpoint_count].model;

        model_clear(model);
        free(model);
    }
}
