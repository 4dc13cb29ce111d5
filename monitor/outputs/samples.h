/*
 * Writes the samples of draws and passes to the .draws.csv file beside a recording, and those of
 * shaders to the .shaders.csv file. Both have the same columns.
 */
#pragma once

#include "monitor/model/stream.h"

#include <stdio.h>

#define SAMPLE_FILES 2

extern const char *const sample_suffixes[SAMPLE_FILES];

/* All zeroes writes nothing. */
struct samples {
    struct sample_file {
        char *path;
        int fd;
        off_t size;
        FILE *rows; /* not yet written; NULL after a failure */
        char *bytes;
        size_t length;
    } files[SAMPLE_FILES];
    bool failed;
};

/* The name of a file beside a recording. The caller frees it. NULL if memory ran out. */
char *sidecar_path(const char *recording_path, const char *suffix);

/* Replaces both files. After a failure here or later, a notice says so and `failed` is set. */
void samples_begin(struct samples *samples, const char *recording_path);

void samples_add(struct samples *samples, const struct stream *stream, const struct cost *cost);

/* Writes the rows that have been added, whole or not at all. */
void samples_flush(struct samples *samples);

void samples_close(struct samples *samples);
