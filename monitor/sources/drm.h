/*
 * A process's use of the GPU, as kernel drivers tell it in /proc/PID/fdinfo. The format is in the
 * kernel's Documentation/gpu/drm-usage-stats.rst.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define DRM_CLIENTS_MAX 8
#define DRM_ENGINES_MAX 12
#define DRM_NAME_SIZE 24

/* Unknown is NaN. */
struct drm_usage {
    char driver[DRM_NAME_SIZE]; /* or "" */
    double load_percent;        /* of the busiest engine */
    double memory_bytes;        /* in the card's own memory, or else in all that the GPU has */
    size_t engine_count;
    struct {
        char name[DRM_NAME_SIZE];
        double percent;
    } engines[DRM_ENGINES_MAX];
};

struct drm_engine {
    char name[DRM_NAME_SIZE];
    uint64_t capacity;
    bool timed; /* busy_ns is given */
    uint64_t busy_ns;
    uint64_t cycles;
    uint64_t total_cycles;
    uint64_t maxfreq_hz;
};

/* One opening of a device, which several descriptors may share. */
struct drm_client {
    int fd;
    uint64_t id;
    char device[DRM_NAME_SIZE];
    char driver[DRM_NAME_SIZE];
    size_t engine_count;
    struct drm_engine engines[DRM_ENGINES_MAX];
};

/* All zeroes is a process that has not been read yet. */
struct drm_reader {
    uint64_t read_ns;
    uint64_t next_search_ns;
    size_t client_count;
    struct drm_client clients[DRM_CLIENTS_MAX];
};

/* `folder` is the process's in /proc. Loads cover the time since the call before. */
struct drm_usage drm_read(struct drm_reader *reader, const char *folder, uint64_t now_ns);
