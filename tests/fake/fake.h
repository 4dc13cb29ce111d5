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
    int64_t es;     /* 2 or 3: GLES with EXT_disjoint_timer_query */
    int64_t tiled;  /* timestamps are replayed in every tile; 2 says llvmpipe, 3 no known name */
    int64_t timers; /* 0 none, 1 EXT_timer_query, 2 ARB_timer_query */
    int64_t timestamp_bits; /* 0 leaves only TIME_ELAPSED */
    int64_t gpu_clock_us;   /* how far the GPU's clock is ahead */
    int64_t late;           /* swaps before a result is available; -1 for never */
    int64_t query_limit;    /* queries beyond so many outstanding get the result 0 */
    int64_t batch_us;       /* what any batch takes the GPU */
    int64_t reload_us;      /* and one that draws, besides */
    int64_t lone_clear_us;  /* and one that only clears */
    int64_t latency_us;     /* from a submission until the GPU can start on it */
    int64_t percent;        /* of its usual time that a draw takes */
    int64_t call_us; /* what a link, upload, read-back, clear or swap takes beyond the usual */
    int64_t queue;   /* a swap waits for the GPU to finish the frame this many back; 1 is its own */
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

/* The same, as CPU time of the thread. */
__attribute__((visibility("default"))) void fake_compute(int64_t us);
