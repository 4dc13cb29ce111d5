/* Why there are no frames to show, in the same words for the view and for standard error. */
#pragma once

enum silence {
    SILENCE_NONE,
    SILENCE_STARTING,  /* too early to say */
    SILENCE_LISTENING, /* nothing was started, and no probe has connected */
    SILENCE_NO_PROBE,  /* a program was started, and no probe has connected */
    SILENCE_NO_FRAMES, /* a probe has connected */
};

/* Lines of at most 76 columns, and then NULL. */
const char *const *silence_explanation(enum silence silence);
