/* What report and compare share: a file summed up stream by stream, and the way out for results. */
#pragma once

#include "monitor/model/summary.h"
#include "monitor/outputs/page.h"
#include "monitor/sources/capture.h"

/* Of each ranking. */
#define RANKED_IN_JSON 200

/* More streams than this are only listed, so that a page stays small. */
#define STREAMS_IN_FULL 4

struct analysed {
    struct stream *stream;
    bool described; /* by metadata */
    struct summary summary;
};

struct analysis {
    struct capture *capture;
    struct analysed *streams[CAPTURE_STREAMS_MAX]; /* the one with most frames first */
    size_t count;
};

/* Returns NULL after a message. */
struct analysis *analysis_read(const char *path, const struct options *options);
void analysis_free(struct analysis *analysis);

/* A new object that says which stream this is. */
struct json_object *analysis_describe(const struct analysis *analysis, size_t stream);

/* The table of the heaviest draws, shaders or passes: `figures`, and then what names a row. */
void analysis_write_ranking(const struct page *page, struct json_object *stream,
                            enum wire_subject subject, const char *title_end,
                            const struct page_column *figures);

struct results {
    const char *title;
    struct json_object *root; /* with `streams` and `notes` */
    void (*write)(const struct page *page, struct json_object *root, const void *data);
    const void *data;
};

/* Judges --require, writes every output, and frees `root`. Returns the exit status. */
int analysis_conclude(const struct options *options, struct results results);
