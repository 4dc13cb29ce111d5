/* The streams that the view shows: the model's own, or copies of them while it is paused. */
#pragma once

#include "monitor/sources/usage.h"

struct shown {
    const struct scene *scene;
    const struct stream *stream;
    uint32_t surface;
    struct usage usage;
    struct stream *copy; /* or NULL */
};

/* All zeroes is empty. */
struct scene {
    const struct model_settings *settings;
    const struct texts *texts;
    uint64_t origin_ns;
    uint64_t now_ns;
    bool frozen;
    size_t count;
    struct shown streams[STREAMS_MAX]; /* busiest first */
};

/*
 * Takes the model's latest sample, unless the scene is frozen. Streams that have ended are left out
 * while there are others, except for the one whose surface is `kept`.
 */
void scene_take(struct scene *scene, const struct model *model, const struct usages *usages,
                uint64_t kept);

/* Returns false if memory ran out. */
bool scene_freeze(struct scene *scene);

/* It is out of date until the next scene_take(). */
void scene_thaw(struct scene *scene);

/* The figures of the shortest window, or those for now if no frame is in it. */
const struct figures *recent_figures(const struct stream *stream);

/* Indices of windows. */
size_t shortest_window(const struct model_settings *settings);
size_t longest_window(const struct model_settings *settings);

/* The time since the first frame, and before now. */
uint64_t scene_elapsed_ns(const struct scene *scene, uint64_t time_ns);
uint64_t scene_ago_ns(const struct scene *scene, uint64_t time_ns);
