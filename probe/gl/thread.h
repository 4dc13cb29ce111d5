/* The probe's state for the calling thread, which is all that an untimed draw touches. */
#pragma once

#include "probe/frames.h"

struct gl_thread {
    uint32_t interest; /* a bit for each kind of call that has to take the slow path */
    struct lane lane;
    struct gl_context *context; /* current; NULL also while `inside` */
    bool watched;               /* a monitor was attached when the frame began */
    bool times_stalls;
    bool inside; /* in a window-system call, whose own GL calls are not the program's */
};

/* A preloaded library may use the fastest model, which needs no call to reach the variable. */
extern _Thread_local struct gl_thread gl_thread __attribute__((tls_model("initial-exec")));
