/*
 * Writes a recording as the run goes, in whole rows.
 *
 * A slow frame's GPU time can come seconds after the frame, yet a killed monitor may lose only one
 * second. So a frame that has waited too long is written provisionally, after the settled rows, and
 * the next write begins at that row again.
 * So are the frames of a stream that may yet be withdrawn.
 */
#pragma once

#include "monitor/outputs/meta.h"
#include "monitor/outputs/samples.h"

#include <sys/types.h>

#define RECORD_PERIOD_NS (250 * NS_PER_MS)

struct record {
    const char *path;
    int fd;
    bool created;
    bool failed;
    bool meta_failed; /* the rows go on without it */
    struct model *model;
    struct meta *meta;
    struct samples samples;
    off_t settled_size;
    size_t provisional_size;
    char *rows; /* not yet written */
    size_t length;
    size_t capacity;
};

/*
 * Makes sure that the file can be written, and leaves what is in it until record_begin(). Takes
 * over `meta`. Returns false, after a notice, if it can't.
 */
bool record_open(struct record *record, const char *path, bool force, struct meta *meta);

/* The run did not start after all: leaves the files as they were. */
void record_abandon(struct record *record);

/* Starts the file afresh, and becomes the model's sink. The run may be under way. */
void record_begin(struct record *record, struct model *model);

/* To be called every RECORD_PERIOD_NS. After a failure, a notice says so and `failed` is set. */
void record_flush(struct record *record, uint64_t now_ns);

/* Streams may go on without it. Returns false if the recording is not whole. */
bool record_close(struct record *record);
