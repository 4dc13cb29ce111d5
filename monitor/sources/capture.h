/*
 * Reads a recording, or another tool's capture, in one pass. Its frames go through the model as
 * they would have live, and are handed on when they have their verdicts.
 */
#pragma once

#include "monitor/options.h"
#include "monitor/sources/layout.h"

#define CAPTURE_STREAMS_MAX 4096

struct capture_stream {
    char surface[WIRE_NAME_SIZE]; /* as the file has it */
    uint32_t pid;
    struct stream *stream;      /* NULL if --stream leaves it out */
    struct json_object *record; /* what the metadata says of it, or NULL */
    bool budget_given;
    struct layout_memory memory;
    uint64_t kept;        /* frames that were handed on */
    uint64_t first_index; /* of those */
    void *data;           /* the sink's */
};

struct capture_sink {
    /* In order within a stream. */
    void (*take_frame)(void *data, struct capture_stream *from, const struct frame *frame);
    /* After all the frames. If it is NULL, the files of samples are not read. */
    void (*take_cost)(void *data, struct capture_stream *from, const struct cost *cost);
    void *data;
};

struct capture {
    const char *path;
    const struct options *options;
    struct capture_sink sink;
    struct model_settings settings;
    struct layout layout;
    struct json_object *meta;  /* or NULL */
    struct json_object *notes; /* an array of what the user should know of the file */
    bool sampled;              /* a row is not a frame, but a look at one now and then */

    uint64_t start_ns;                                   /* of the first row */
    struct capture_stream *streams[CAPTURE_STREAMS_MAX]; /* in order of appearance */
    size_t stream_count;
    void *tree;
    struct capture_stream *current;
};

/* Returns NULL, after one line on standard error, if the file can't be read or has no frames. */
struct capture *capture_read(const char *path, const struct options *options,
                             struct capture_sink sink);

/* The stream that a row of a file beside the recording is about, or NULL. */
struct capture_stream *capture_find(struct capture *capture, uint32_t pid, const char *surface);

void capture_free(struct capture *capture);
