/* What the watched processes on this machine use of the CPU, the memory and the GPU. */
#pragma once

#include "monitor/model/model.h"
#include "monitor/sources/drm.h"

/* Unknown is NaN. */
struct usage {
    double cpu_percent; /* of one core */
    double memory_bytes;
    struct drm_usage gpu;
};

/* All zeroes is empty. */
struct usages {
    size_t count;
    struct process *processes[STREAMS_MAX];
};

/* Reads the processes of the sample's local streams, each about once a second. */
void usages_update(struct usages *usages, const struct sample *sample);

/* `usages` may be NULL. */
const struct usage *usage_of(const struct usages *usages, const struct stream *stream);

void usages_clear(struct usages *usages);
