#include "monitor/outputs/samples.h"

#include "monitor/escape.h"
#include "monitor/notice.h"

#include <csv.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define HEADER                                                                                     \
    "frame,pid,surface,kind,key,call,count,instances,shader,pass,label,site,gpu_ms,calls,"         \
    "summed_ms,estimated_ms,round\n"

const char *const sample_suffixes[SAMPLE_FILES] = {".draws.csv", ".shaders.csv"};

char *sidecar_path(const char *recording_path, const char *suffix)
{
    const char *const dot = strrchr(recording_path, '.');
    const int stem = dot != NULL && strcasecmp(dot, ".csv") == 0 ? (int)(dot - recording_path)
                                                                 : (int)strlen(recording_path);
    char *path;

    return asprintf(&path, "%.*s%s", stem, recording_path, suffix) >= 0 ? path : NULL;
}

static void stop(struct sample_file *file)
{
    if (file->rows != NULL)
        fclose(file->rows);
    file->rows = NULL;
}

static void fail(struct samples *samples, struct sample_file *file)
{
    notice("cannot write %s: %s", file->path != NULL ? file->path : "samples", strerror(errno));
    samples->failed = true;
    stop(file);
}

void samples_begin(struct samples *samples, const char *recording_path)
{
    for (size_t i = 0; i < SAMPLE_FILES; i++) {
        struct sample_file *const file = &samples->files[i];

        *file = (struct sample_file){sidecar_path(recording_path, sample_suffixes[i]), .fd = -1};
        if (file->path != NULL && (unlink(file->path) == 0 || errno == ENOENT))
            file->fd = open(file->path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (file->fd >= 0 && (file->rows = open_memstream(&file->bytes, &file->length)) != NULL)
            fputs(HEADER, file->rows);
        else
            fail(samples, file);
    }
}

static void put_text(FILE *out, const char *bytes)
{
    const bool formula = bytes[0] != '\0' && strchr(FORMULA_STARTS, bytes[0]) != NULL;
    char *const rest = escape_as_utf8(bytes + formula);
    char cell[4 * SITE_SIZE];
    const int used = formula ? snprintf(cell, sizeof cell, "\\x%02x", (unsigned)bytes[0]) : 0;

    snprintf(cell + used, sizeof cell - (size_t)used, "%s", rest != NULL ? rest : "");
    free(rest);
    if (strpbrk(cell, ",;\"") != NULL)
        csv_fwrite(out, cell, strlen(cell));
    else
        fputs(cell, out);
    fputc(',', out);
}

static void put_time(FILE *out, uint64_t ns, bool known)
{
    if (known && ns != NS_UNKNOWN)
        fprintf(out, "%" PRIu64 ".%06" PRIu64, ns / NS_PER_MS, ns % NS_PER_MS);
    fputc(',', out);
}

void samples_add(struct samples *samples, const struct stream *stream, const struct cost *cost)
{
    FILE *const out = samples->files[cost->subject == WIRE_OF_SHADER].rows;
    char hash[HASH_TEXT_SIZE];

    if (out == NULL)
        return;
    fprintf(out, "%" PRIu64 ",%u,%u,%s,%s,", cost->frame, stream->pid, stream->surface,
            subject_names[cost->subject], hash_format(cost->key, hash));
    put_text(out, cost->call);
    /* With no precision, 0 is written as nothing. */
    fprintf(out, "%.0u,%.0u,%s,", cost->count, cost->instances, hash_format(cost->shader, hash));
    put_text(out, cost->pass);
    put_text(out, cost->label);
    put_text(out, cost->site);
    put_time(out, cost->gpu_ns, true);
    fprintf(out, "%.0u,", cost->calls);
    put_time(out, cost->summed_ns, cost->subject == WIRE_OF_PASS);
    put_time(out, cost->estimated_ns, cost->subject == WIRE_OF_SHADER);
    fprintf(out, "%u\n", cost->round);
}

static bool write_rows(struct sample_file *file)
{
    if (fflush(file->rows) != 0)
        return false;
    for (size_t done = 0; done < file->length;) {
        const ssize_t written = write(file->fd, file->bytes + done, file->length - done);

        if (written < 0)
            return false;
        done += (size_t)written;
    }
    file->size += (off_t)file->length;
    rewind(file->rows);
    return true;
}

void samples_flush(struct samples *samples)
{
    for (size_t i = 0; i < SAMPLE_FILES; i++) {
        struct sample_file *const file = &samples->files[i];

        if (file->rows == NULL || write_rows(file))
            continue;
        fail(samples, file);
        if (ftruncate(file->fd, file->size) != 0)
            notice("the last row of %s is cut short", file->path);
    }
}

void samples_close(struct samples *samples)
{
    samples_flush(samples);
    for (size_t i = 0; i < SAMPLE_FILES; i++) {
        struct sample_file *const file = &samples->files[i];

        if (file->path != NULL && file->fd >= 0 && close(file->fd) != 0)
            fail(samples, file);
        stop(file);
        free(file->bytes);
        free(file->path);
        *file = (struct sample_file){0};
    }
}
