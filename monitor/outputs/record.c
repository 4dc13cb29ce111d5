#include "monitor/outputs/record.h"

#include "monitor/notice.h"
#include "monitor/outputs/row.h"

#include <bsd/libutil.h>
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* With the period between writes, this stays under a second. */
#define PROVISIONAL_AFTER_NS (500 * NS_PER_MS)

/* In place of the time. */
#define CLOSING UINT64_MAX

static const char *open_failure(int error)
{
    if (error == EEXIST)
        return "it exists; choose another name, or replace it with --force";
    return error == EWOULDBLOCK ? "another rendertop is recording to it" : strerror(error);
}

static bool directory_is_writable(const char *path)
{
    char *const copy = strdup(path);
    const bool writable = copy != NULL && access(dirname(copy), W_OK) == 0;

    free(copy);
    return writable;
}

bool record_open(struct record *record, const char *path, bool force, struct meta *meta)
{
    const int flags = O_WRONLY | O_CREAT | O_NONBLOCK | O_CLOEXEC;
    struct stat status;
    const bool exists = stat(path, &status) == 0;
    const char *failure = NULL;

    *record = (struct record){.path = path, .fd = -1, .meta = meta};
    if (meta == NULL)
        failure = strerror(ENOMEM);
    else if (exists && !S_ISREG(status.st_mode))
        failure = "it is not a regular file";
    else if (exists && force && !directory_is_writable(path))
        failure = "its folder, where the .meta.json file goes, is not writable";
    else if ((record->fd = flopen(path, force ? flags : flags | O_EXCL, 0666)) < 0)
        failure = open_failure(errno);

    record->created = !exists;
    if (failure != NULL) {
        notice("cannot record to %s: %s", path, failure);
        meta_free(meta);
    }
    return failure == NULL;
}

static void release(struct record *record)
{
    meta_free(record->meta);
    free(record->rows);
}

void record_abandon(struct record *record)
{
    if (record->created)
        unlink(record->path);
    close(record->fd);
    release(record);
}

static void fail(struct record *record, const char *path)
{
    if (!record->failed)
        notice("recording stopped: cannot write %s: %s", path, strerror(errno));
    record->failed = true;
}

static bool reserve_row(struct record *record)
{
    if (record->failed)
        return false;
    if (record->length + ROW_SIZE > record->capacity) {
        const size_t capacity = 2 * (record->capacity + ROW_SIZE);
        char *const rows = realloc(record->rows, capacity);

        if (rows == NULL) {
            fail(record, record->path);
            return false;
        }
        record->rows = rows;
        record->capacity = capacity;
    }
    return true;
}

static void add_row(struct record *record, const struct stream *stream, const struct frame *frame)
{
    if (reserve_row(record))
        record->length +=
            row_format(record->rows + record->length, stream, frame, record->model->origin_ns);
}

static void take_settled(void *data, const struct stream *stream, const struct frame *frame)
{
    struct record *const record = data;

    /* A short stream could come and go between two writes. */
    if (stream->settled == 0)
        meta_note_stream(record->meta, stream);
    add_row(record, stream, frame);
}

static void take_cost(void *data, const struct stream *stream, const struct cost *cost)
{
    struct record *const record = data;

    if (!record->failed)
        samples_add(&record->samples, stream, cost);
}

static void take_withdrawal(void *data, const struct stream *stream)
{
    struct record *const record = data;

    meta_forget_stream(record->meta, stream);
}

static void add_provisional_rows(struct record *record, const struct stream *stream,
                                 uint64_t now_ns)
{
    /* Rows that will not be written again must have their causes. */
    const uint64_t end = now_ns == CLOSING ? stream->blamed : stream->judged;

    for (uint64_t position = stream->settled; position < end; position++) {
        const struct frame *const frame = frame_at(&stream->ring, position);

        if (frame->end_ns + PROVISIONAL_AFTER_NS > now_ns)
            break;
        add_row(record, stream, frame);
    }
}

static void write_rows(struct record *record)
{
    if (record->length < record->provisional_size &&
        ftruncate(record->fd, record->settled_size) != 0) {
        fail(record, record->path);
        return;
    }
    for (size_t done = 0; done < record->length;) {
        const ssize_t written = pwrite(record->fd, record->rows + done, record->length - done,
                                       record->settled_size + (off_t)done);

        if (written < 0) {
            const char *const last = memrchr(record->rows, '\n', done);
            const off_t whole = last != NULL ? last + 1 - record->rows : 0;

            fail(record, record->path);
            if (ftruncate(record->fd, record->settled_size + whole) != 0)
                notice("the last row of %s is cut short", record->path);
            return;
        }
        done += (size_t)written;
    }
}

static void flush_rows(struct record *record, uint64_t now_ns)
{
    const size_t settled_length = record->length;

    for (size_t i = 0; i < record->model->stream_count; i++)
        add_provisional_rows(record, record->model->streams[i], now_ns);
    if (!record->failed && (settled_length > 0 || record->length != record->provisional_size))
        write_rows(record);
    record->settled_size += (off_t)settled_length;
    record->provisional_size = record->length - settled_length;
    record->length = 0;
}

static void flush_meta(struct record *record, bool complete)
{
    for (size_t i = 0; i < record->model->stream_count; i++)
        meta_note_stream(record->meta, record->model->streams[i]);
    if (!record->failed && !meta_write(record->meta, complete) && !record->meta_failed) {
        notice("cannot write %s: %s", meta_path(record->meta), strerror(errno));
        record->meta_failed = true;
    }
}

void record_flush(struct record *record, uint64_t now_ns)
{
    flush_rows(record, now_ns);
    samples_flush(&record->samples);
    flush_meta(record, false);
}

void record_begin(struct record *record, struct model *model)
{
    record->model = model;
    model->settings.sink = take_settled;
    model->settings.cost_sink = take_cost;
    model->settings.withdrawal_sink = take_withdrawal;
    model->settings.sink_data = record;
    samples_begin(&record->samples, record->path);
    if (ftruncate(record->fd, 0) != 0)
        fail(record, record->path);
    if (reserve_row(record))
        record->length = row_header(record->rows);
    record_flush(record, 0);
}

bool record_close(struct record *record)
{
    struct model *const model = record->model;

    model->settings.sink = NULL;
    model->settings.cost_sink = NULL;
    model->settings.withdrawal_sink = NULL;
    for (size_t i = 0; i < model->stream_count; i++)
        for (size_t held = 0; held < model->streams[i]->held_cost_count; held++)
            take_cost(record, model->streams[i], &model->streams[i]->held_costs[held]);
    flush_rows(record, CLOSING);
    if (close(record->fd) != 0)
        fail(record, record->path);
    samples_close(&record->samples);
    flush_meta(record, true);
    release(record);
    return !record->failed && !record->meta_failed && !record->samples.failed;
}
