#include "monitor/model/model.h"

#include <bsd/string.h>
#include <stdlib.h>

static void remove_from_sample(struct sample *sample, const struct stream *stream)
{
    size_t kept = 0;

    for (size_t i = 0; i < sample->stream_count; i++)
        if (sample->streams[i] != stream)
            sample->streams[kept++] = sample->streams[i];
    sample->stream_count = kept;
}

static void remove_stream(struct model *model, struct stream *stream)
{
    size_t kept = 0;

    for (size_t i = 0; i < model->stream_count; i++)
        if (model->streams[i] != stream)
            model->streams[kept++] = model->streams[i];
    model->stream_count = kept;
    remove_from_sample(&model->sample, stream);
    stream_free(stream);
}

static bool make_room(struct model *model)
{
    for (size_t i = 0; i < model->stream_count; i++) {
        if (model->streams[i]->ended) {
            remove_stream(model, model->streams[i]);
            return true;
        }
    }
    return false;
}

struct stream *model_open_stream(struct model *model, uint32_t pid, const char *name)
{
    if (model->stream_count == STREAMS_MAX && !make_room(model))
        return NULL;

    struct stream *const stream = stream_new(&model->settings);
    if (stream == NULL)
        return NULL;
    stream->surface = model->streams_opened++;
    stream->pid = pid;
    strlcpy(stream->name, name, sizeof stream->name);
    model->streams[model->stream_count++] = stream;
    return stream;
}

bool model_add_frame(struct model *model, struct stream *stream, const struct frame *frame)
{
    if (!model->started) {
        model->started = true;
        model->origin_ns = frame->end_ns;
    }
    return stream_add_frame(stream, frame);
}

void model_withdraw_stream(struct model *model, struct stream *stream, uint64_t presented)
{
    if (!stream_can_be_withdrawn(stream)) {
        stream_end(stream, presented);
        return;
    }
    if (model->settings.withdrawal_sink != NULL)
        model->settings.withdrawal_sink(model->settings.sink_data, stream);
    if (stream->surface + 1 == model->streams_opened)
        model->streams_opened--;
    remove_stream(model, stream);
    model->started = model->started && model->stream_count > 0;
}

void model_reset(struct model *model)
{
    for (size_t i = 0; i < model->stream_count; i++)
        stream_reset(model->streams[i]);
}

void model_advance(struct model *model, uint64_t now_ns)
{
    for (size_t i = 0; i < model->stream_count; i++)
        stream_advance(model->streams[i], now_ns);
}

static int descending(double a, double b)
{
    return (a < b) - (a > b);
}

static int by_total_frames(const void *a, const void *b)
{
    const struct stream *const left = *(const struct stream *const *)a;
    const struct stream *const right = *(const struct stream *const *)b;
    const int order = descending(left->all.value[METRIC_FRAMES], right->all.value[METRIC_FRAMES]);

    return order != 0 ? order : descending(right->surface, left->surface);
}

static double recent_frames(const struct stream *stream)
{
    if (stream->ended)
        return -1;
    return stream->settings->window_count > 0 ? stream->windows[0].figures.value[METRIC_FRAMES] : 0;
}

static int by_recent_frames(const void *a, const void *b)
{
    const int order = descending(recent_frames(*(const struct stream *const *)a),
                                 recent_frames(*(const struct stream *const *)b));

    return order != 0 ? order : by_total_frames(a, b);
}

void model_sample(struct model *model, uint64_t now_ns, bool last)
{
    struct sample *const sample = &model->sample;

    sample->settings = &model->settings;
    sample->texts = &model->texts;
    sample->now_ns = now_ns;
    sample->time_ns = now_ns > model->origin_ns ? now_ns - model->origin_ns : 0;
    sample->stream_count = 0;
    for (size_t i = 0; i < model->stream_count; i++) {
        struct stream *const stream = model->streams[i];

        if (stream->end_sampled && !last)
            continue;
        stream_sample(stream, now_ns);
        stream->end_sampled = stream->ended;
        sample->streams[sample->stream_count++] = stream;
    }
    qsort(sample->streams, sample->stream_count, sizeof(const struct stream *),
          last ? by_total_frames : by_recent_frames);
}

void model_clear(struct model *model)
{
    texts_clear(&model->texts);
    model->sample.stream_count = 0;
    while (model->stream_count > 0)
        stream_free(model->streams[--model->stream_count]);
}
