/*
 * What the view costs, in a pseudo-terminal: CPU time, memory, bytes sent, the delay before a key
 * is answered, and the time that a seek takes.
 *
 *   view-bench live [SECONDS]   plays a 60 FPS program, before and after an hour's frames
 *   view-bench keys             at the slowest and the quickest rate
 *   view-bench seek [ROWS]      in a small file and in a large one
 */
#include "tests/support/puppet.h"

#include <err.h>
#include <math.h>
#include <poll.h>
#include <pty.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/wait.h>
#include <unistd.h>

#define PERIOD_NS (NS_PER_S / 60)
#define HOUR_FRAMES (3600 * 60)
#define DRAWS 20
#define PATIENCE_MS 20000

static pid_t monitor;
static int terminal;
static struct puppet probe;
static uint64_t seed = 1;
static int missed;

static void judge(const char *label, double value, double limit)
{
    printf("%-52s %9.3f  %s\n", label, value, value <= limit ? "ok" : "MISSED");
    missed += !(value <= limit);
}

static double random_fraction(void)
{
    seed = seed * UINT64_C(6364136223846793005) + 1;
    return (double)(seed >> 40) / (1 << 24);
}

/* Reads the terminal until it has been quiet for this long. Returns the number of bytes. */
static size_t drain(int quiet_ms)
{
    char bytes[65536];
    size_t total = 0;
    ssize_t length;

    while (poll(&(struct pollfd){terminal, POLLIN, 0}, 1, quiet_ms) > 0 &&
           (length = read(terminal, bytes, sizeof bytes)) > 0)
        total += (size_t)length;
    return total;
}

static void await_text(const char *text)
{
    char bytes[65536];
    size_t length = 0;
    const uint64_t start_ns = clock_now_ns();

    while (memmem(bytes, length, text, strlen(text)) == NULL) {
        const bool ready = poll(&(struct pollfd){terminal, POLLIN, 0}, 1, PATIENCE_MS) > 0;
        const ssize_t added = ready ? read(terminal, bytes + length, sizeof bytes - length) : 0;

        if (added <= 0 || clock_now_ns() - start_ns > PATIENCE_MS * NS_PER_MS)
            errx(EXIT_FAILURE, "the view never showed \"%s\"", text);
        length += (size_t)added;
    }
}

static void open_view(unsigned short columns, unsigned short rows, const char *first,
                      const char *second)
{
    monitor = forkpty(&terminal, NULL, NULL, &(struct winsize){.ws_row = rows, .ws_col = columns});
    if (monitor == 0) {
        setenv("TERM", "xterm-256color", 1);
        setenv("LC_ALL", "C.UTF-8", 1);
        execlp("rendertop", "rendertop", first, second, (char *)NULL);
        _exit(EXIT_FAILURE);
    }
    await_text("quit");
}

static void close_view(void)
{
    kill(monitor, SIGTERM);
    drain(200);
    waitpid(monitor, NULL, 0);
    close(terminal);
}

/* A frame with jitter, its GPU time and a sample of one draw. One in 300 is dropped. */
static void send_frame(uint64_t end_ns)
{
    const double ms = (probe.frames % 300 == 299 ? 2 : 0.97 + 0.06 * random_fraction()) * 1000 / 60;
    const uint64_t key = 1 + probe.frames % DRAWS;

    probe.now_ns = end_ns - (uint64_t)(ms * (double)NS_PER_MS);
    puppet_frames(&probe, 1, ms, 8 + random_fraction());
    puppet_cost(&probe, (struct wire_cost){
                            .key = key,
                            .shader = key % 5 + 1,
                            .gpu_ns = (uint64_t)(4e4 * (double)key * (1 + 0.1 * random_fraction())),
                            .round = (uint32_t)(probe.frames / DRAWS),
                            .count = 36,
                            .call = "glDrawElements",
                            .pass = "water",
                        });
}

static size_t play_for(double seconds)
{
    const uint64_t start_ns = clock_now_ns();
    size_t bytes = 0;

    for (uint64_t frame = 1; (double)frame <= 60 * seconds; frame++) {
        const struct timespec due = ns_to_timespec(start_ns + frame * PERIOD_NS);

        clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &due, NULL);
        send_frame(clock_now_ns());
        bytes += drain(0);
    }
    return bytes;
}

/*
 * The frames end in the hour that has just passed, or in as much of it as the clock has. They go
 * through a file, since a socket holds only a few hundred small writes.
 */
static void send_an_hour(void)
{
    const uint64_t now_ns = clock_now_ns();
    const uint64_t spacing_ns = min_u64(PERIOD_NS, (now_ns - NS_PER_S) / HOUR_FRAMES);
    const int socket = probe.fd;
    off_t sent = 0;

    probe.fd = memfd_create("hour", MFD_CLOEXEC);
    for (uint64_t left = HOUR_FRAMES; left > 0; left--)
        send_frame(now_ns - (left - 1) * spacing_ns);
    while (sendfile(socket, probe.fd, &sent, 1 << 20) > 0)
        drain(0);
    close(probe.fd);
    probe.fd = socket;
}

static double monitor_cpu_s(void)
{
    struct timespec time;
    clockid_t clock;

    if (clock_getcpuclockid(monitor, &clock) != 0 || clock_gettime(clock, &time) != 0)
        errx(EXIT_FAILURE, "the monitor has gone");
    return (double)timespec_to_ns(time) / 1e9;
}

static double monitor_memory_mb(void)
{
    char text[256];
    double kb = NAN;

    snprintf(text, sizeof text, "/proc/%d/status", monitor);

    FILE *const status = fopen(text, "re");
    while (status != NULL && fgets(text, sizeof text, status) != NULL)
        if (strncmp(text, "VmRSS:", 6) == 0)
            kb = strtod(text + 6, NULL);
    if (status != NULL)
        fclose(status);
    return kb * 1024 / 1e6;
}

static void measure_live(unsigned short columns, unsigned short rows, bool after_an_hour,
                         double seconds)
{
    printf("%ux%u, %s\n", columns, rows, after_an_hour ? "after an hour" : "at the start");
    open_view(columns, rows, PUPPET_OPTION, "--hz=4");
    probe = puppet_connect("game", WIRE_TIMER_TIMESTAMPS, 0);
    if (after_an_hour)
        send_an_hour();
    play_for(seconds / 2);

    const double before_s = monitor_cpu_s();
    const size_t bytes = play_for(seconds);
    judge("  CPU, % of a core", 100 * (monitor_cpu_s() - before_s) / seconds, 0.3);
    judge("  resident memory, MB", monitor_memory_mb(), 10);
    judge("  bytes to the terminal for each sample", (double)bytes / seconds / 4, columns * rows);
    close(probe.fd);
    close_view();
}

/* Until the text that only the answer has is on the screen. */
static double answer_ms(const char *keys, const char *text)
{
    const uint64_t start_ns = clock_now_ns();

    if (write(terminal, keys, strlen(keys)) < 0)
        err(EXIT_FAILURE, "cannot type");
    await_text(text);
    return (double)(clock_now_ns() - start_ns) / 1e6;
}

static void measure_keys(const char *rate)
{
    static const char *const presses[][2] = {
        {"?", "Keys"}, {"\033", "FPS"}, {"4", "CAUSE"},
        {"1", "CALL"}, {" ", "PAUSED"}, {" ", "pause"},
    };
    double worst_ms = 0;

    printf("%s\n", rate);
    open_view(160, 50, PUPPET_OPTION, rate);
    probe = puppet_connect("game", WIRE_TIMER_TIMESTAMPS, 0);
    send_an_hour();
    play_for(1);
    for (size_t i = 0; i < 10 * sizeof presses / sizeof presses[0]; i++) {
        const char *const *const press = presses[i % (sizeof presses / sizeof presses[0])];

        play_for(0.1);
        worst_ms = fmax(worst_ms, answer_ms(press[0], press[1]));
    }
    judge("  slowest answer to a key, ms", worst_ms, 50);
    close(probe.fd);
    close_view();
}

static void measure_seeks(long rows)
{
    FILE *const file = fopen("large.csv", "we");
    double time_s = 0;
    double worst_ms = 0;
    double sum_ms = 0;

    if (file == NULL)
        err(EXIT_FAILURE, "large.csv");
    fputs("interval_ms,gpu_ms\n", file);
    for (long row = 0; row < rows; row++) {
        const double ms = row % 300 == 299 ? 33.3 : 16.2 + random_fraction();

        fprintf(file, "%.3f,%.3f\n", ms, 8 + random_fraction());
        time_s += ms / 1000;
    }
    fclose(file);

    const uint64_t start_ns = clock_now_ns();
    open_view(80, 24, "replay", "large.csv");
    printf("replay of %ld rows: %.2f s to open, %.0f MB\n", rows,
           (double)(clock_now_ns() - start_ns) / 1e9, monitor_memory_mb());
    answer_ms(" ", "PAUSED");
    for (int i = 0; i < 100; i++) {
        char keys[32];

        snprintf(keys, sizeof keys, "g%.1f", time_s * random_fraction());
        answer_ms(keys, "Go to");
        drain(20);

        const double ms = answer_ms("\n", "quit");
        worst_ms = fmax(worst_ms, ms);
        sum_ms += ms;
    }
    judge("  mean seek to a random time, ms", sum_ms / 100, 50);
    judge("  slowest, ms", worst_ms, 100);
    close_view();
    unlink("large.csv");
}

int main(int argc, char **argv)
{
    const char *const what = argc > 1 ? argv[1] : "";
    const double amount = argc > 2 ? strtod(argv[2], NULL) : 0;

    setlinebuf(stdout);
    if (strcmp(what, "live") == 0) {
        for (int i = 0; i < 3; i++)
            measure_live(i < 2 ? 80 : 160, i < 2 ? 24 : 50, i > 0, amount > 0 ? amount : 15);
    } else if (strcmp(what, "keys") == 0) {
        measure_keys("--hz=0.1");
        measure_keys("--hz=60");
    } else if (strcmp(what, "seek") == 0) {
        measure_seeks(10000);
        measure_seeks(amount > 0 ? (long)amount : 5000000);
    } else {
        errx(EXIT_FAILURE, "usage: view-bench live [SECONDS] | keys | seek [ROWS]");
    }
    return missed > 0;
}
