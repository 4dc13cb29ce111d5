/*
 * Writes a recording of a run that never was: synthesize FILE FRAMES SEED [SLOWDOWN_PERCENT]
 *
 * Frame times wander, so that neighbours are correlated as they are in a real run, and one frame
 * in a thousand is a hitch. A slowdown is put into the draw "water", by editing its shader.
 */
#include "monitor/outputs/row.h"
#include "monitor/outputs/samples.h"

#include <err.h>
#include <math.h>
#include <stdlib.h>

#define FRAME_NS 10e6
#define SPREAD 0.06
#define CORRELATION 0.9
#define HITCH_SHARE 0.001
#define FRAMES_PER_SAMPLE 20
#define HASH_FACTOR UINT64_C(0x9e3779b97f4a7c15)

static const struct cost draws[] = {
    {.key = 1, .shader = 11, .gpu_ns = 4000000, .count = 6000, .pass = "scene", .label = "terrain"},
    {.key = 2, .shader = 12, .gpu_ns = 2000000, .count = 900, .pass = "scene", .label = "water"},
    {.key = 3, .shader = 13, .gpu_ns = 500000, .count = 3, .pass = "post", .label = "bloom"},
};

static double normal(void)
{
    return sqrt(-2 * log(1 - drand48())) * cos(2 * M_PI * drand48());
}

static void sample(struct samples *samples, const struct stream *stream, uint64_t index,
                   double factor, double added_ns)
{
    const size_t which = (size_t)(index / FRAMES_PER_SAMPLE % (sizeof draws / sizeof draws[0]));
    const bool edited = which == 1 && added_ns != 0;
    struct cost cost = draws[which];

    cost.frame = index;
    cost.key += edited ? 100 : 0;
    cost.shader = (cost.shader + (edited ? 100 : 0)) * HASH_FACTOR;
    cost.gpu_ns = (uint64_t)(((double)cost.gpu_ns + (edited ? added_ns : 0)) * factor);
    snprintf(cost.call, sizeof cost.call, "glDrawElements");
    samples_add(samples, stream, &cost);
    samples_flush(samples);
}

static void write_row(void *out, const struct stream *stream, const struct frame *frame)
{
    char line[ROW_SIZE];

    fwrite(line, 1, row_format(line, stream, frame, 0), out);
}

int main(int argc, char **argv)
{
    FILE *const out = argc >= 4 ? fopen(argv[1], "w") : NULL;
    const struct model_settings settings = {
        .budget = {ASSUMED_HZ, BUDGET_ASSUMED}, .sink = write_row, .sink_data = out};
    struct stream *const stream = stream_new(&settings);
    struct samples samples = {0};
    struct frame frame = frame_blank();
    char header[ROW_SIZE];

    if (out == NULL || stream == NULL)
        errx(EXIT_FAILURE, "usage: synthesize FILE FRAMES SEED [SLOWDOWN_PERCENT]");

    const uint64_t frames = strtoull(argv[2], NULL, 10);
    const double added_ns = argc > 4 ? strtod(argv[4], NULL) / 100 * FRAME_NS : 0;
    srand48(strtol(argv[3], NULL, 10));
    samples_begin(&samples, argv[1]);
    fwrite(header, 1, row_header(header), out);
    stream->pid = 41872;

    for (double wander = normal(); frame.index < frames; frame.index++) {
        wander = CORRELATION * wander + sqrt(1 - CORRELATION * CORRELATION) * normal();

        const double factor = exp(SPREAD * wander);
        const double hitch_ns = drand48() < HITCH_SHARE ? 3 * FRAME_NS * drand48() : 0;
        if (frame.index > 0) {
            frame.interval_ns = (uint64_t)((FRAME_NS + added_ns) * factor + hitch_ns);
            frame.end_ns += frame.interval_ns;
        }
        frame.gpu_ns = (uint64_t)((0.7 * FRAME_NS + added_ns) * factor);
        frame.present_ns = (uint64_t)(0.1 * FRAME_NS * factor);
        frame.busy_us = ns_to_us((uint64_t)(0.5 * FRAME_NS * factor));
        frame.draws = 1200;
        stream_add_frame(stream, &frame);
        if (frame.index % FRAMES_PER_SAMPLE == 0)
            sample(&samples, stream, frame.index, factor, added_ns);
    }
    stream_end(stream, 0);
    stream_free(stream);
    samples_close(&samples);
    return fclose(out) == 0 && !samples.failed ? EXIT_SUCCESS : EXIT_FAILURE;
}
