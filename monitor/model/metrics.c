#include "monitor/model/metrics.h"

#include <math.h>
#include <stdio.h>

const struct metric_info metrics[METRIC_COUNT] = {
    [METRIC_FPS] = {"fps", "FPS", 1, 3},
    [METRIC_FRAME_MS] = {"frame_ms", "frame ms", 2, 6},
    [METRIC_CPU_MS] = {"cpu_ms", "CPU ms", 2, 6},
    [METRIC_PRESENT_MS] = {"present_ms", "present ms", 2, 6},
    [METRIC_GPU_MS] = {"gpu_ms", "GPU ms", 2, 6},
    [METRIC_P50_MS] = {"p50_ms", "p50 ms", 2, 6},
    [METRIC_P95_MS] = {"p95_ms", "p95 ms", 2, 6},
    [METRIC_P99_MS] = {"p99_ms", "p99 ms", 2, 6},
    [METRIC_MAX_MS] = {"max_ms", "max ms", 2, 6},
    [METRIC_LOW_1] = {"fps_low_1pct", "1% low", 1, 3},
    [METRIC_LOW_0_1] = {"fps_low_0_1pct", "0.1% low", 1, 3},
    [METRIC_DRAWS] = {"draws_per_frame", "draws", 0, 1},
    [METRIC_FRAMES] = {"frames", "frames", 0, 0},
    [METRIC_DROPPED] = {"dropped", "dropped", 0, 0},
    [METRIC_MISSED] = {"missed", "missed", 0, 0},
};

const char *metric_format(enum metric metric, double value, char text[METRIC_TEXT_SIZE])
{
    const int decimals = metrics[metric].decimals;

    if (isnan(value))
        snprintf(text, METRIC_TEXT_SIZE, "-");
    else if (decimals > 0 && value > 0 && value < pow(10, -decimals))
        snprintf(text, METRIC_TEXT_SIZE, "%.*f", decimals + 2, value); /* it would read as 0 */
    else
        snprintf(text, METRIC_TEXT_SIZE, "%.*f", decimals, value);
    return text;
}
