/* The recordings of a run: the one that --record asks for, and those started from the view. */
#pragma once

#include "monitor/options.h"
#include "monitor/outputs/record.h"

/* Set `options` and `model`, and leave the rest zero. */
struct recording {
    const struct options *options;
    struct model *model;
    const char *path; /* while there is one */
    struct record record;
    uint64_t next_flush_ns;
    bool spoilt; /* one of them is not whole */
    char own_path[64];
};

/* Readies the file of --record, if any. Returns false, after a message, if it can't. */
bool recording_prepare(struct recording *recording);

/* Starts it if the run is going ahead, or else leaves the files as they were. */
void recording_confirm(struct recording *recording, bool going_ahead);

/* Stops the recording, or starts one under a new name in the current folder. */
void recording_toggle(struct recording *recording);

uint64_t recording_deadline_ns(const struct recording *recording);

/* Writes what has come, if that is due. */
void recording_flush(struct recording *recording, uint64_t now_ns);

/* Returns false unless every recording of the run is whole. */
bool recording_finish(struct recording *recording);
