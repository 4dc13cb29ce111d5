/*
 * Why a frame was dropped. Its time is split into parts, and the cause is the part that grew most
 * against the quicker frames just before it. Where there are none, it is the largest part.
 */
#pragma once

#include "monitor/model/frame.h"

/* The frames before a dropped one that the ring has to hold. Zink queues dozens. */
#define CAUSE_HISTORY 64

/* Gives the dropped frame at `position` its cause. It and those before it have their GPU times. */
void cause_find(const struct frame_ring *ring, uint64_t position);

/* As in a recording; "" for CAUSE_NONE. */
const char *cause_name(enum cause cause);

#define CAUSE_TEXT_SIZE 128

/* Such as "compile (19 ms in glLinkProgram)", in plain ASCII; "" for none. Returns `text`. */
const char *cause_describe(const struct frame *frame, char text[CAUSE_TEXT_SIZE]);

/* How long the thread slept, or waited in sync calls, before a present whose time is known. */
struct waits {
    uint64_t idle_ns;
    uint64_t buffer_ns; /* the part of that in which the driver had no buffer to draw to */
};

struct waits cause_waits(const struct frame *frame);

/* The number that stands for a function's name in a frame. It is 0 for what is not a C name. */
uint8_t call_number(const char *name, size_t length);

/* "" for 0. */
const char *call_name(uint8_t number);
