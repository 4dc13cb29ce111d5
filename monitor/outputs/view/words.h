/* Phrases that several parts of the view use. Each returns `text`; a program's bytes stay raw. */
#pragma once

#include "monitor/model/stream.h"

#define WORDS_SIZE 512

/* "1:02.5", or "1:01:02.5" from an hour on. */
const char *words_for_clock(uint64_t ns, char text[WORDS_SIZE]);

/* "12.3M", in powers of 1024; a dash for NaN. */
const char *words_for_bytes(double bytes, char text[WORDS_SIZE]);

/* "16.67", in milliseconds; a dash for NS_UNKNOWN. */
const char *words_for_ms(uint64_t ns, char text[WORDS_SIZE]);

/* "33.4 ms, compile (19 ms in glLinkProgram)" */
const char *words_for_drop(const struct frame *drop, char text[WORDS_SIZE]);

/* "5 gpu, 2 compile", most frequent first. */
const char *words_for_causes(const struct figures *figures, char text[WORDS_SIZE]);

/* Of "function (place)", the place if it is a line of source, or else the function. */
const char *words_for_site_briefly(const char *site, char text[WORDS_SIZE]);

/* Of a pass without a label: "fb 3" for "framebuffer 3", and "pass 2" for "640x480 pass 2". */
const char *words_for_pass_briefly(const char *pass, char text[WORDS_SIZE]);

/*
 * "4.81 ms, glDrawElements in water, at draw_sea (water.c:212)", in brief if that is longer than
 * `length`; NULL if no draw is ranked.
 */
const char *words_for_heaviest(const struct stream *stream, int length, char text[WORDS_SIZE]);

/* Where the verdicts on frames come from. */
const char *words_for_evidence(const struct stream *stream, char text[WORDS_SIZE]);

/* The ending of a noun after this count. */
static inline const char *plural(uint64_t count, const char *ending)
{
    return count == 1 ? "" : ending;
}

/* In milliseconds, or NaN for NS_UNKNOWN. */
double known_ms(uint64_t ns);

/* A count for which 0 stands for unknown, or NaN. */
double known_count(uint32_t count);
