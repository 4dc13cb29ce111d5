/* --prometheus: a file for node_exporter's textfile collector. */
#pragma once

#include "monitor/model/model.h"

/* All zeroes writes nothing. */
struct prometheus {
    const char *path;
    uint64_t due_ns;
    bool failed; /* the latest write did */
};

/* Writes a file with no streams, unless `path` is NULL. Returns false, after a notice, if it can't.
 */
bool prometheus_open(struct prometheus *prometheus, const char *path);

/* Replaces the file in one step: at most once a second, and for the `last` sample of the run. */
void prometheus_write(struct prometheus *prometheus, const struct sample *sample, bool last);
