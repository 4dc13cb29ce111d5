/* What a stream's draws, passes and shaders cost, from the probe's samples, heaviest first. */
#pragma once

#include "ipc/wire.h"

#include <bsd/sys/tree.h>
#include <stdbool.h>

/* In a live ranking. Samples of further subjects are ignored until some have left the scene. */
#define RANKING_ROWS_MAX 65536

/* A live row keeps this many of its latest samples. */
#define RANKING_HISTORY 64

#define SITE_SIZE 192
#define HASH_TEXT_SIZE 17

/* One sample of what a subject costs in one frame. Text is the program's bytes, or "" for none. */
struct cost {
    enum wire_subject subject;
    uint32_t round; /* the sampler measures everything that it follows once in each */
    uint64_t frame;
    uint64_t key;
    uint64_t shader; /* a hash of its source or binary, or 0 */
    uint64_t gpu_ns;
    uint64_t summed_ns;    /* a pass: its calls added up, or NS_UNKNOWN */
    uint64_t estimated_ns; /* a shader: the part that is a share of ranges of mixed shaders */
    uint32_t calls;        /* of a pass or shader in the frame; 0 if not known */
    uint32_t count;        /* vertices; 0 if not known, like the next two */
    uint32_t instances;
    uint32_t program;
    char call[WIRE_NAME_SIZE];
    char pass[WIRE_NAME_SIZE];
    char label[WIRE_NAME_SIZE];
    char site[SITE_SIZE]; /* "function (file:line)", or as much of that as is known */
};

struct cost_point {
    uint64_t time_ns;
    uint64_t gpu_ns;
};

struct ranked {
    RB_ENTRY(ranked) node;
    struct cost latest;
    uint64_t samples;
    uint64_t typical_ns;        /* as of rankings_rank() */
    struct cost_point *history; /* oldest first */
    size_t history_count;
    size_t history_capacity;
    bool gone;
};

struct ranking {
    RB_HEAD(ranked_tree, ranked) tree;
    size_t held;
    const struct ranked **rows; /* heaviest first, until the next rankings_rank() or _clear() */
    size_t count;
};

/* All zeroes is empty. */
struct rankings {
    struct ranking of[WIRE_SUBJECT_LIMIT];
    uint32_t round;
    bool shaders_sampled; /* otherwise a shader is the sum of its ranked draws */
    bool whole_run;       /* set before use: every sample is kept and counts, and no row leaves */
};

void rankings_add(struct rankings *rankings, const struct cost *cost, uint64_t time_ns);

/* The draw is no longer in the frames. Its row leaves with its last sample in the window. */
void rankings_retire(struct rankings *rankings, uint64_t key);

/*
 * A row's typical cost is from its samples in the window that ends at `now_ns`, or from its last
 * six. It leaves when it has none there and the sampler has stopped finding it.
 */
void rankings_rank(struct rankings *rankings, uint64_t now_ns, uint64_t window_ns);

/* Fills `copy`, which need not be initialized, with rows of its own. rankings_clear() frees them.
 */
void rankings_copy(struct rankings *copy, const struct rankings *rankings);

/* Keeps only `whole_run`. */
void rankings_clear(struct rankings *rankings);

/* "draw", "pass" or "shader"; and the plurals. */
extern const char *const subject_names[WIRE_SUBJECT_LIMIT];
extern const char *const subject_plurals[WIRE_SUBJECT_LIMIT];

/* A key or a shader in hexadecimal; "" for 0. Returns `text`. */
const char *hash_format(uint64_t hash, char text[HASH_TEXT_SIZE]);

/* "off", "inline", "isolated" or "unsupported"; NULL while the probe has not said. */
const char *sampling_method_name(const struct wire_sampling *sampling);

/* The share of frame time that draw timing has lately cost, or NaN. */
double sampling_overhead_percent(const struct wire_sampling *sampling);

/* A sentence to show in place of an empty ranking. */
const char *sampling_excuse(const struct wire_sampling *sampling, enum wire_timer timer);
