/*
 * Long texts that the monitor may come to need: the sources of shaders, by the hash that a shader
 * is known by, and the paths of modules. A text is sent once, when a sample first refers to it.
 * Callers hold the probe lock, except for texts_hash().
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Never 0. To hash several pieces, make each result the next one's seed. */
uint64_t texts_hash(const void *bytes, size_t length, uint64_t seed);

bool texts_has(uint64_t id);

/* Copies a text, unless it is there already or the texts take too much memory. */
void texts_keep(uint64_t id, const char *bytes, size_t length);

/* Keeps the texts of `parts`, one after another, as one. */
void texts_join(uint64_t id, const uint64_t *parts, size_t count);

/* A kept shader's label, which is the last that any of its programs was given; or "". */
void texts_set_label(uint64_t id, const char *label);
const char *texts_label(uint64_t id);

/* Sends a short text now, and a long one little by little, from texts_send_more(). */
void texts_send(uint64_t id);

/* To be called in each frame. */
void texts_send_more(void);
