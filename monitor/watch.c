#include "monitor/watch.h"

#include "ipc/address.h"
#include "monitor/notice.h"
#include "monitor/outputs/json.h"
#include "monitor/outputs/record.h"
#include "monitor/outputs/text.h"
#include "monitor/outputs/view/view.h"
#include "monitor/preload.h"
#include "monitor/program.h"
#include "monitor/sources/server.h"

#include <err.h>
#include <errno.h>
#include <math.h>
#include <poll.h>
#include <string.h>
#include <sys/signalfd.h>
#include <unistd.h>

/* How long there can be no frames before that needs explaining. */
#define SILENCE_NS (3 * NS_PER_S)

/* Between samples before the first frame. */
#define WAITING_PERIOD_NS (250 * NS_PER_MS)

/* How long what a launcher left behind gets to connect. */
#define HANDOVER_NS (5 * NS_PER_S)

/* How long a program gets to exit when --duration is up. */
#define TERMINATION_NS (3 * NS_PER_S)

#define NEVER UINT64_MAX

enum ending {
    GOING_ON,
    PROGRAM_ENDED,
    TIME_IS_UP,
    USER_LEFT,
    OUTPUT_GONE,
};

struct watch {
    const struct options *options;
    struct model model;
    struct server server;
    struct program program;
    struct record record;
    struct view view;
    bool viewing;
    bool recording;
    char address[ADDRESS_TEXT_SIZE];
    int signal_fd;
    sigset_t original_mask;

    enum ending ending;
    int output_error;
    unsigned interrupts;
    bool silence_explained;
    bool sampling; /* samples are in step with the first frame */
    uint64_t start_ns;
    uint64_t period_ns;
    uint64_t next_sample_ns;
    uint64_t next_flush_ns;
    uint64_t handover_end_ns;
};

static bool launches(const struct options *options)
{
    return options->command != NULL || options->demo;
}

static void choose_address(struct watch *watch)
{
    if (watch->options->socket != NULL)
        snprintf(watch->address, sizeof watch->address, "%s", watch->options->socket);
    else if (launches(watch->options))
        server_own_address(watch->address);
    else
        address_default(watch->address);
}

/* Signals are only blocked, so that the program inherits the dispositions that we did. */
static bool take_signals(struct watch *watch)
{
    static const int handled[] = {SIGINT, SIGQUIT, SIGTERM, SIGHUP, SIGCHLD};
    sigset_t signals;

    /* If this were inherited as ignored, there would be no exit status to collect. */
    signal(SIGCHLD, SIG_DFL);
    sigemptyset(&signals);
    for (size_t i = 0; i < sizeof handled / sizeof handled[0]; i++) {
        struct sigaction inherited;

        /* Under nohup, a hang-up is to pass unnoticed. */
        if (handled[i] != SIGHUP ||
            (sigaction(SIGHUP, NULL, &inherited) == 0 && inherited.sa_handler != SIG_IGN))
            sigaddset(&signals, handled[i]);
    }
    watch->signal_fd = signalfd(-1, &signals, SFD_NONBLOCK | SFD_CLOEXEC);
    sigaddset(&signals, SIGPIPE);
    sigaddset(&signals, SIGXFSZ);
    if (watch->signal_fd >= 0 && sigprocmask(SIG_BLOCK, &signals, &watch->original_mask) == 0)
        return true;
    warn("cannot take signals");
    return false;
}

static int launch(struct watch *watch)
{
    char demo_path[PATH_MAX];
    char *const demo[] = {demo_path, NULL};
    const struct program_start start = {
        .command = watch->options->demo ? demo : watch->options->command,
        .behind_view = watch->viewing,
        .dies_with_us = watch->options->demo,
        .signal_mask = watch->original_mask,
    };

    if (!preload_set_environment(watch->address) ||
        (watch->options->demo && !preload_find_file(DEMO_FILE, demo_path)))
        return EXIT_TROUBLE;
    return program_start(&watch->program, &start);
}

/* All that can be refused is refused before the program starts or a file is changed. */
static int start(struct watch *watch)
{
    const struct options *const options = watch->options;

    watch->recording = options->record_path != NULL;
    if (watch->recording && !record_open(&watch->record, options->record_path, options->force,
                                         meta_new(options->record_path, &options->model,
                                                  options->command, options->overhead_percent)))
        return EXIT_TROUBLE;

    const int status = launches(options) ? launch(watch) : 0;
    if (watch->recording && status != 0)
        record_abandon(&watch->record);
    else if (watch->recording)
        record_begin(&watch->record, &watch->model);
    return status;
}

static enum silence silence(const struct watch *watch, bool overdue)
{
    if (watch->model.started)
        return SILENCE_NONE;
    if (!watch->server.ever_greeted && !launches(watch->options))
        return SILENCE_LISTENING;
    if (!overdue)
        return SILENCE_STARTING;
    return watch->server.ever_greeted ? SILENCE_NO_FRAMES : SILENCE_NO_PROBE;
}

static void explain_silence(struct watch *watch)
{
    const char *const *line = silence_explanation(silence(watch, true));

    if (*line == NULL || watch->silence_explained)
        return;
    warnx("%s", *line);
    while (*++line != NULL)
        fprintf(stderr, "  %s\n", *line);
    watch->silence_explained = true;
}

static void redraw(struct watch *watch)
{
    const struct view_status status = {
        .hz = watch->options->hz,
        .times_draws = watch->options->overhead_percent > 0,
        .record_path = watch->options->record_path,
        .record_failed = watch->record.failed,
        .silence = silence(watch, watch->model.sample.now_ns >= watch->start_ns + SILENCE_NS),
        .program = &watch->program,
    };

    view_draw(&watch->view, &watch->model.sample, &status);
}

static void write_sample(struct watch *watch)
{
    if (watch->options->output == OUTPUT_JSON)
        json_write_sample(stdout, &watch->model.sample);
    else
        text_write_sample(stdout, &watch->model.sample);
    if (fflush(stdout) != 0) {
        watch->output_error = errno;
        watch->ending = OUTPUT_GONE;
    }
}

static void take_sample(struct watch *watch, uint64_t now_ns)
{
    model_sample(&watch->model, now_ns, false);
    if (watch->viewing)
        redraw(watch);
    else if (watch->model.started)
        write_sample(watch);
    else if (now_ns >= watch->start_ns + SILENCE_NS)
        explain_silence(watch);

    /* Samples that were missed while we were stopped are skipped, and the beat is kept. */
    const uint64_t period_ns = watch->sampling ? watch->period_ns : WAITING_PERIOD_NS;
    watch->next_sample_ns += ((now_ns - watch->next_sample_ns) / period_ns + 1) * period_ns;
}

static void signal_everything_started(const struct watch *watch, int signal)
{
    const struct program *const program = &watch->program;

    program_signal(program, signal);
    /* Only what we started knows a launch's own address. A script may not pass the signal on. */
    if (watch->options->socket == NULL && program->pid > 0)
        server_signal_peers(&watch->server, signal, program->pid);
}

static void on_signal(struct watch *watch, const struct signalfd_siginfo *info)
{
    const int signal = (int)info->ssi_signo;
    const bool from_terminal = info->ssi_code == SI_KERNEL;

    if (signal == SIGCHLD) {
        program_reap(&watch->program);
        return;
    }
    /* The terminal has told a program in our own process group already. */
    if (!from_terminal || watch->program.own_group)
        signal_everything_started(watch, signal);
    if (signal == SIGHUP)
        watch->ending = OUTPUT_GONE;
    else if (watch->program.pid == 0 || watch->interrupts++ > 0)
        watch->ending = USER_LEFT;
}

static uint64_t stop_ns(const struct watch *watch)
{
    return watch->model.started && watch->options->duration_ns != 0
               ? watch->model.origin_ns + watch->options->duration_ns
               : NEVER;
}

/* Sleeps until something is due, and handles what woke us. */
static void wait_for_events(struct watch *watch)
{
    enum {
        SIGNALS,
        OUTPUT,
        KEYS,
        CONNECTIONS,
        WAITED
    };
    struct pollfd fds[WAITED] = {
        [SIGNALS] = {watch->signal_fd, POLLIN, 0},
        [OUTPUT] = {STDOUT_FILENO, 0, 0},
        [KEYS] = {watch->viewing && watch->view.has_keys ? STDIN_FILENO : -1, POLLIN, 0},
        [CONNECTIONS] = {server_wait_fd(&watch->server), POLLIN, 0},
    };
    const uint64_t due_ns =
        min_u64(min_u64(min_u64(watch->next_sample_ns, watch->next_flush_ns), stop_ns(watch)),
                min_u64(server_deadline_ns(&watch->server), watch->handover_end_ns));
    const uint64_t now_ns = clock_now_ns();
    const struct timespec timeout = ns_to_timespec(due_ns > now_ns ? due_ns - now_ns : 0);
    const bool resized = ppoll(fds, WAITED, &timeout, NULL) < 0;
    struct signalfd_siginfo info;

    while (fds[SIGNALS].revents != 0 && read(watch->signal_fd, &info, sizeof info) > 0)
        on_signal(watch, &info);
    if (fds[OUTPUT].revents != 0 || (fds[KEYS].revents & ~POLLIN) != 0) {
        watch->ending = OUTPUT_GONE;
    } else if (watch->viewing && (resized || fds[KEYS].revents != 0)) {
        if (!view_read_keys(&watch->view, &watch->model.sample))
            watch->ending = USER_LEFT;
        redraw(watch);
    }
}

static bool program_is_over(struct watch *watch, uint64_t now_ns)
{
    if (!watch->program.exited || watch->server.connection_count > 0) {
        watch->handover_end_ns = NEVER;
        return false;
    }
    if (watch->handover_end_ns == NEVER)
        watch->handover_end_ns = now_ns + HANDOVER_NS;
    return !watch->program.has_descendants || watch->interrupts > 0 ||
           now_ns >= watch->handover_end_ns;
}

static void step(struct watch *watch)
{
    const uint64_t now_ns = clock_now_ns();

    server_read(&watch->server, now_ns);
    if (watch->model.started && !watch->sampling) {
        /* However slow the rate, the view does not go on saying that it waits. */
        const uint64_t delay_ns =
            min_u64(watch->period_ns, watch->viewing ? WAITING_PERIOD_NS : NEVER);

        watch->sampling = true;
        watch->next_sample_ns = min_u64(watch->model.origin_ns, now_ns) + delay_ns;
    }
    if (now_ns >= stop_ns(watch))
        watch->ending = TIME_IS_UP;
    else if (program_is_over(watch, now_ns))
        watch->ending = PROGRAM_ENDED;
    if (watch->ending != GOING_ON)
        return;

    if (now_ns >= watch->next_flush_ns) {
        model_advance(&watch->model, now_ns);
        record_flush(&watch->record, now_ns);
        watch->next_flush_ns = now_ns + RECORD_PERIOD_NS;
    }
    if (now_ns >= watch->next_sample_ns)
        take_sample(watch, now_ns);
}

static void await_exit(struct watch *watch)
{
    const uint64_t deadline_ns = clock_now_ns() + TERMINATION_NS;
    struct pollfd signals = {watch->signal_fd, POLLIN, 0};
    struct signalfd_siginfo info;
    uint64_t now_ns;

    while (!watch->program.exited && (now_ns = clock_now_ns()) < deadline_ns) {
        const struct timespec timeout = ns_to_timespec(deadline_ns - now_ns);

        if (ppoll(&signals, 1, &timeout, NULL) > 0 &&
            read(watch->signal_fd, &info, sizeof info) > 0)
            program_reap(&watch->program);
    }
}

static int finish(struct watch *watch)
{
    const struct options *const options = watch->options;
    const struct program *const program = &watch->program;
    const bool terminating = program->pid > 0 && watch->ending != PROGRAM_ENDED &&
                             (watch->ending == TIME_IS_UP || options->demo);
    const uint64_t now_ns = clock_now_ns();

    if (terminating)
        signal_everything_started(watch, SIGTERM);
    server_close(&watch->server);
    model_sample(&watch->model, now_ns, true);

    const bool recorded = !watch->recording || record_close(&watch->record);
    if (watch->viewing) {
        view_close();
        text_write_summary(stdout, &watch->model.sample);
        fflush(stdout);
    } else if (watch->model.started && watch->ending != OUTPUT_GONE) {
        write_sample(watch);
    }
    if (program->pid > 0)
        explain_silence(watch);
    if (terminating)
        await_exit(watch);
    if (program->pid > 0 && !program->exited)
        warnx("the program (pid %d) is still running", program->pid);
    program_finish_log(program);

    const bool written = watch->output_error == 0 || watch->output_error == EPIPE;
    if (!written)
        warnx("cannot write to standard output: %s", strerror(watch->output_error));
    if (!recorded || !written)
        return EXIT_TROUBLE;
    return terminating ? 0 : program->status;
}

int watch(const struct options *options)
{
    static struct watch state;
    struct watch *const watch = &state;

    watch->options = options;
    watch->model.settings = options->model;
    watch->viewing = options->output == OUTPUT_AUTO && view_is_possible();
    choose_address(watch);
    if (!take_signals(watch) ||
        !server_open(&watch->server, watch->address, &watch->model, &options->probe))
        return EXIT_TROUBLE;

    int status = start(watch);
    if (status != 0) {
        server_close(&watch->server);
        return status;
    }
    watch->viewing = watch->viewing && view_open(&watch->view);
    watch->start_ns = clock_now_ns();
    watch->period_ns = (uint64_t)llround((double)NS_PER_S / options->hz);
    watch->next_sample_ns = watch->start_ns;
    watch->next_flush_ns = watch->recording ? watch->start_ns : NEVER;
    watch->handover_end_ns = NEVER;

    for (step(watch); watch->ending == GOING_ON; step(watch))
        wait_for_events(watch);
    status = finish(watch);
    model_clear(&watch->model);
    return status;
}
