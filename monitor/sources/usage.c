#include "monitor/sources/usage.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* A little under a second, so that a sample which comes a second later always finds it due. */
#define PERIOD_NS (900 * NS_PER_MS)

struct process {
    uint32_t pid;
    bool seen;
    uint64_t read_ns; /* 0 before the first reading */
    double cpu_ns;
    struct drm_reader drm;
    struct usage usage;
};

static const struct usage unknown = {NAN, NAN, {.load_percent = NAN, .memory_bytes = NAN}};

static bool is_readable(const struct stream *stream)
{
    return stream->local && !stream->ended;
}

static struct process *find(const struct usages *usages, uint32_t pid)
{
    for (size_t i = 0; i < usages->count; i++)
        if (usages->processes[i]->pid == pid)
            return usages->processes[i];
    return NULL;
}

static double cpu_time_ns(uint32_t pid)
{
    struct timespec time;
    clockid_t clock;

    return clock_getcpuclockid((pid_t)pid, &clock) == 0 && clock_gettime(clock, &time) == 0
               ? (double)timespec_to_ns(time)
               : NAN;
}

static double resident_bytes(uint32_t pid)
{
    char text[64];

    snprintf(text, sizeof text, "/proc/%u/statm", pid);

    FILE *const file = fopen(text, "re");
    if (file == NULL)
        return NAN;

    const bool read = fscanf(file, "%*s %63s", text) == 1;
    fclose(file);
    return read ? strtod(text, NULL) * getpagesize() : NAN;
}

static void read_process(struct process *process)
{
    const uint64_t now_ns = clock_now_ns();
    const double cpu_ns = cpu_time_ns(process->pid);
    char folder[32];

    snprintf(folder, sizeof folder, "/proc/%u", process->pid);
    process->usage = (struct usage){
        .cpu_percent = 100 * (cpu_ns - process->cpu_ns) / (double)(now_ns - process->read_ns),
        .memory_bytes = resident_bytes(process->pid),
        .gpu = drm_read(&process->drm, folder, now_ns),
    };
    process->cpu_ns = cpu_ns;
    process->read_ns = now_ns;
}

static void forget_unseen(struct usages *usages)
{
    for (size_t i = usages->count; i-- > 0;) {
        if (usages->processes[i]->seen) {
            usages->processes[i]->seen = false;
        } else {
            free(usages->processes[i]);
            usages->processes[i] = usages->processes[--usages->count];
        }
    }
}

void usages_update(struct usages *usages, const struct sample *sample)
{
    for (size_t i = 0; i < sample->stream_count; i++) {
        const struct stream *const stream = sample->streams[i];
        struct process *process = find(usages, stream->pid);

        if (!is_readable(stream))
            continue;
        if (process == NULL) {
            if (usages->count == STREAMS_MAX || (process = calloc(1, sizeof *process)) == NULL)
                continue;
            process->pid = stream->pid;
            process->cpu_ns = NAN;
            usages->processes[usages->count++] = process;
        }
        process->seen = true;
        if (sample->now_ns >= process->read_ns + PERIOD_NS)
            read_process(process);
    }
    forget_unseen(usages);
}

const struct usage *usage_of(const struct usages *usages, const struct stream *stream)
{
    const struct process *const process =
        usages != NULL && is_readable(stream) ? find(usages, stream->pid) : NULL;

    return process != NULL ? &process->usage : &unknown;
}

void usages_clear(struct usages *usages)
{
    forget_unseen(usages);
}
