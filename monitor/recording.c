#include "monitor/recording.h"

#include "monitor/notice.h"

#include <unistd.h>

/* A write may be this much early or late, so that it can share a wake-up with a sample. */
#define EARLY_NS (RECORD_PERIOD_NS / 2)
#define LATE_NS (RECORD_PERIOD_NS / 10)

static bool open_file(struct recording *recording, const char *path, bool force)
{
    const struct options *const options = recording->options;

    if (!record_open(&recording->record, path, force,
                     meta_new(path, &options->model, options->command, options->overhead_percent)))
        return false;
    recording->path = path;
    return true;
}

bool recording_prepare(struct recording *recording)
{
    const struct options *const options = recording->options;

    return options->record_path == NULL ||
           open_file(recording, options->record_path, options->force);
}

void recording_confirm(struct recording *recording, bool going_ahead)
{
    if (recording->path != NULL && going_ahead)
        record_begin(&recording->record, recording->model);
    else if (recording->path != NULL)
        record_abandon(&recording->record);
}

static void choose_path(struct recording *recording)
{
    const time_t now = time(NULL);
    char stamp[32];
    struct tm local;

    strftime(stamp, sizeof stamp, "%Y%m%d-%H%M%S", localtime_r(&now, &local));
    snprintf(recording->own_path, sizeof recording->own_path, "rendertop-%s.csv", stamp);
    for (unsigned n = 2; access(recording->own_path, F_OK) == 0; n++)
        snprintf(recording->own_path, sizeof recording->own_path, "rendertop-%s-%u.csv", stamp, n);
}

static void stop(struct recording *recording, bool say_where)
{
    if (!record_close(&recording->record))
        recording->spoilt = true;
    else if (say_where)
        notice("recorded to %s", recording->path);
    recording->path = NULL;
}

void recording_toggle(struct recording *recording)
{
    const bool starting = recording->path == NULL || recording->record.failed;

    if (recording->path != NULL)
        stop(recording, true);
    if (starting) {
        choose_path(recording);
        recording_confirm(recording, open_file(recording, recording->own_path, false));
    }
}

uint64_t recording_deadline_ns(const struct recording *recording)
{
    return recording->path != NULL ? recording->next_flush_ns + LATE_NS : UINT64_MAX;
}

void recording_flush(struct recording *recording, uint64_t now_ns)
{
    if (recording->path != NULL && now_ns + EARLY_NS >= recording->next_flush_ns) {
        model_advance(recording->model, now_ns);
        record_flush(&recording->record, now_ns);
        recording->next_flush_ns = now_ns + RECORD_PERIOD_NS;
    }
}

bool recording_finish(struct recording *recording)
{
    if (recording->path != NULL)
        stop(recording, recording->path == recording->own_path);
    return !recording->spoilt;
}
