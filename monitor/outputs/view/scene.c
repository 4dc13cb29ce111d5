#include "monitor/outputs/view/scene.h"

static const struct stream *stream_of(const struct model *model, uint32_t surface)
{
    for (size_t i = 0; i < model->stream_count; i++)
        if (model->streams[i]->surface == surface)
            return model->streams[i];
    return NULL;
}

static bool is_listed(const struct scene *scene, uint32_t surface)
{
    for (size_t i = 0; i < scene->count; i++)
        if (scene->streams[i].surface == surface)
            return true;
    return false;
}

static double activity(const struct stream *stream)
{
    return stream->windows[0].figures.value[METRIC_FRAMES];
}

/* Two windows at the same rate must not keep changing places, so it takes a clear lead. */
static bool overtakes(const struct stream *stream, const struct stream *other)
{
    if (stream->ended || other->ended)
        return other->ended && (!stream->ended || stream->latest.end_ns > other->latest.end_ns);
    return activity(stream) > 1.25 * activity(other) + 1;
}

static void insert(struct scene *scene, const struct stream *stream, const struct usages *usages)
{
    size_t at = scene->count++;

    for (; at > 0 && overtakes(stream, scene->streams[at - 1].stream); at--)
        scene->streams[at] = scene->streams[at - 1];
    scene->streams[at] =
        (struct shown){scene, stream, stream->surface, *usage_of(usages, stream), NULL};
}

void scene_take(struct scene *scene, const struct model *model, const struct usages *usages,
                uint64_t kept)
{
    const struct sample *const sample = &model->sample;
    const size_t listed = scene->count;
    bool any_alive = false;

    if (scene->frozen)
        return;
    scene->settings = &model->settings;
    scene->texts = &model->texts;
    scene->origin_ns = model->origin_ns;
    scene->now_ns = sample->now_ns;
    for (size_t i = 0; i < sample->stream_count; i++)
        any_alive = any_alive || !sample->streams[i]->ended;

    scene->count = 0;
    for (size_t i = 0; i < listed; i++) {
        const struct stream *const stream = stream_of(model, scene->streams[i].surface);

        if (stream != NULL && (!stream->ended || !any_alive || stream->surface == kept))
            insert(scene, stream, usages);
    }
    for (size_t i = 0; i < sample->stream_count; i++) {
        const struct stream *const stream = sample->streams[i];

        if (!is_listed(scene, stream->surface) && (!stream->ended || !any_alive))
            insert(scene, stream, usages);
    }
}

bool scene_freeze(struct scene *scene)
{
    for (size_t i = 0; !scene->frozen && i < scene->count; i++) {
        struct shown *const shown = &scene->streams[i];

        shown->copy = stream_copy(shown->stream);
        if (shown->copy == NULL) {
            scene_thaw(scene);
            return false;
        }
        shown->stream = shown->copy;
    }
    scene->frozen = true;
    return true;
}

void scene_thaw(struct scene *scene)
{
    for (size_t i = 0; i < scene->count; i++) {
        if (scene->streams[i].copy != NULL)
            stream_free(scene->streams[i].copy);
        scene->streams[i].copy = NULL;
    }
    scene->frozen = false;
}

static size_t extreme_window(const struct model_settings *settings, bool longest)
{
    size_t found = 0;

    for (size_t i = 1; i < settings->window_count; i++)
        if ((settings->windows_ns[i] > settings->windows_ns[found]) == longest)
            found = i;
    return found;
}

size_t shortest_window(const struct model_settings *settings)
{
    return extreme_window(settings, false);
}

size_t longest_window(const struct model_settings *settings)
{
    return extreme_window(settings, true);
}

const struct figures *recent_figures(const struct stream *stream)
{
    const struct figures *const figures =
        &stream->windows[shortest_window(stream->settings)].figures;

    return figures->value[METRIC_FRAMES] > 0 ? figures : &stream->now;
}

uint64_t scene_elapsed_ns(const struct scene *scene, uint64_t time_ns)
{
    return time_ns - min_u64(time_ns, scene->origin_ns);
}

uint64_t scene_ago_ns(const struct scene *scene, uint64_t time_ns)
{
    return scene->now_ns - min_u64(scene->now_ns, time_ns);
}
