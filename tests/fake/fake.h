/*
 * A driver that does what no real one can be made to: EGL and a little GL over a model of a GPU,
 * on a clock that moves only when told. It replaces clock_gettime(), for the probe as well.
 * A draw of N vertices takes the GPU N microseconds.
 */
#pragma once

#include <stdint.h>

#define FAKE_SWAP_US 1000

/* All are set by name from the player's script. */
struct fake {
    int64_t es;             /* 2 or 3: GLES with EXT_disjoint_timer_query */
    int64_t tiled;          /* timestamps are replayed in every tile; 2 also says llvmpipe */
    int64_t timers;         /* 0 none, 1 EXT_timer_query, 2 ARB_timer_query */
    int64_t timestamp_bits; /* 0 leaves only TIME_ELAPSED */
    int64_t gpu_clock_us;   /* how far the GPU's clock is ahead */
    int64_t late;           /* swaps before a result is available; -1 for never */
    int64_t vsync_hz;
    int64_t disjoint; /* GL_GPU_DISJOINT_EXT */
    int64_t failing;  /* eglSwapBuffers fails */

    /* What the driver saw. */
    int64_t errors; /* GL errors, and uses of a query that cost a flush or a result */
    int64_t waits;  /* reads of a result that was not available */
    int64_t queries;
    int64_t query_calls;
    int64_t flushes;
    int64_t questions; /* calls that return something */
};

__attribute__((visibility("default"))) extern struct fake fake;

__attribute__((visibility("default"))) void fake_pass_time(int64_t us);
