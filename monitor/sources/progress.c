#include "monitor/sources/progress.h"

#include "ipc/clock.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define PERIOD_NS (250 * NS_PER_MS)

#define LARGE_FILE ((off_t)256 << 20)
#define RELEASE_STEP ((off_t)8 << 20)

struct progress progress_begin(const char *name, int fd)
{
    struct stat status;

    return (struct progress){
        .name = name,
        .fd = fd,
        .size = fstat(fd, &status) == 0 ? status.st_size : 0,
        .due_ns = isatty(STDERR_FILENO) ? clock_now_ns() + PERIOD_NS : UINT64_MAX,
    };
}

/*
 * A large file is read once, and would push other programs' files out of the page cache. In a
 * virtual machine, filling fresh pages can also take several times as long as parsing them.
 */
static void release(struct progress *progress)
{
    const off_t behind = progress->done - progress->released;

    if (progress->size < LARGE_FILE || behind < RELEASE_STEP)
        return;
    posix_fadvise(progress->fd, progress->released, RELEASE_STEP, POSIX_FADV_DONTNEED);
    progress->released += RELEASE_STEP;
}

void progress_add(struct progress *progress, size_t bytes)
{
    progress->done += (off_t)bytes;
    release(progress);
    if (clock_now_ns() < progress->due_ns)
        return;
    if (progress->size > 0)
        fprintf(stderr, "\r%3.0f%% ", 100 * (double)progress->done / (double)progress->size);
    else
        fprintf(stderr, "\r%.0f MB ", (double)progress->done / 1e6);
    fprintf(stderr, "of %.60s read", progress->name);
    progress->shown = true;
    progress->due_ns = clock_now_ns() + PERIOD_NS;
}

void progress_hide(struct progress *progress)
{
    if (progress->shown)
        fputs("\r\033[K", stderr);
    progress->shown = false;
}
