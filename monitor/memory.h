/*
 * Allocation for the commands that work on files, which have nothing to save if memory runs out:
 * these end the program with a message. Watching a program must not use them.
 */
#pragma once

#include <stddef.h>

/* Returns `memory`, which is not NULL. */
__attribute__((returns_nonnull)) void *memory_check(void *memory);

/* Zeroed. */
__attribute__((returns_nonnull)) void *memory_new(size_t size);

/* Makes an array larger, and updates its capacity in elements. */
__attribute__((returns_nonnull)) void *memory_grow(void *array, size_t *capacity, size_t size);
