/*
 * Brings a model to any moment of a file, in the state that playing up to there would leave it in.
 * A model only goes forward, so copies of it are kept along the way to start again from.
 */
#pragma once

#include "monitor/sources/playback.h"

#define CHECKPOINTS_MAX 128

/* Set `playback` and `model`, and leave the rest zero. */
struct seeker {
    const struct playback *playback;
    struct model *model;
    struct playback_cursor cursor;
    uint64_t time_ns; /* since the first frame, like all times here */
    size_t checkpoint_count;
    struct checkpoint {
        uint64_t time_ns;
        struct playback_cursor cursor;
        struct model *model;
    } checkpoints[CHECKPOINTS_MAX];
};

/* Goes through the whole file once, so that seeker_jump() is quick. */
void seeker_survey(struct seeker *seeker);

/* Plays on to a time, and takes a sample. */
void seeker_play(struct seeker *seeker, uint64_t time_ns);

/* Goes to any time, and takes a sample whose figures for now cover `period_ns`. */
void seeker_jump(struct seeker *seeker, uint64_t time_ns, uint64_t period_ns);

void seeker_clear(struct seeker *seeker);
