/* Plays a script on the fake driver through the real probe and monitor. See tests/fake/player.c. */
#pragma once

#include "tests/support/results.h"

#define EXACT 1e-6

/* Three frames, after which the probe knows that the driver works in order. */
#define PAST_THE_TRIAL "repeat=3 draw=500 swap . "

struct played {
    struct recording recording; /* r.csv */
    struct json_object *sample; /* the last */
    const char *driver;         /* what the driver saw */
};

/* Fails the test if the probe raised a GL error or waited for a result. */
struct played play(const char *options, const char *driver, const char *script);

/* Fails the test unless the frames in [first, end) have this GPU time, which may be NaN. */
void assert_gpu_ms(struct recording recording, size_t first, size_t end, double gpu_ms);
