#include "monitor/watch.h"

#include "ipc/address.h"
#include "monitor/events.h"
#include "monitor/outputs/batch.h"
#include "monitor/outputs/prometheus.h"
#include "monitor/outputs/view/verdict.h"
#include "monitor/outputs/view/view.h"
#include "monitor/preload.h"
#include "monitor/program.h"
#include "monitor/recording.h"
#include "monitor/sources/server.h"

#include <err.h>
#include <math.h>

/* How long there can be no frames before that needs explaining. */
#define SILENCE_NS (3 * NS_PER_S)

/* Between samples before the first frame. */
#define WAITING_PERIOD_NS (250 * NS_PER_MS)

/* How long what a launcher left behind gets to connect. */
#define HANDOVER_NS (5 * NS_PER_S)

/* How long a program gets to exit when --duration is up. */
#define TERMINATION_NS (3 * NS_PER_S)

#define HIGHEST_HZ 60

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
    struct recording recording;
    struct prometheus prometheus;
    struct usages usages;
    struct events events;
    struct view view;
    bool viewing;
    char address[ADDRESS_TEXT_SIZE];

    enum ending ending;
    int output_error;
    unsigned interrupts;
    bool silence_explained;
    bool sampling; /* samples are in step with the first frame */
    uint64_t start_ns;
    double hz;
    uint64_t next_sample_ns;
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

static int launch(struct watch *watch)
{
    char demo_path[PATH_MAX];
    char *const demo[] = {demo_path, NULL};
    const struct program_start start = {
        .command = watch->options->demo ? demo : watch->options->command,
        .behind_view = watch->viewing,
        .dies_with_us = watch->options->demo,
        .signal_mask = watch->events.original_mask,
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

    if (!prometheus_open(&watch->prometheus, options->prometheus_path) ||
        !recording_prepare(&watch->recording))
        return EXIT_TROUBLE;

    const int status = launches(options) ? launch(watch) : 0;
    recording_confirm(&watch->recording, status == 0);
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
    watch->view.status = (struct view_status){
        .rate = watch->hz,
        .path = watch->recording.path,
        .record_failed = watch->recording.record.failed,
        .silence = silence(watch, watch->model.sample.now_ns >= watch->start_ns + SILENCE_NS),
        .program = &watch->program,
        .usages = &watch->usages,
    };
    view_draw(&watch->view);
}

static void write_sample(struct watch *watch)
{
    watch->output_error = batch_write(watch->options->output, &watch->model.sample);
    if (watch->output_error != 0)
        watch->ending = OUTPUT_GONE;
}

static uint64_t period_ns(const struct watch *watch)
{
    return watch->sampling ? (uint64_t)llround((double)NS_PER_S / watch->hz) : WAITING_PERIOD_NS;
}

/* However slow the rate, the view does not go on showing what no longer holds. */
static void sample_afresh(struct watch *watch, uint64_t from_ns)
{
    watch->next_sample_ns =
        from_ns + min_u64(period_ns(watch), watch->viewing ? WAITING_PERIOD_NS : NEVER);
}

static void take_sample(struct watch *watch, uint64_t now_ns)
{
    model_sample(&watch->model, now_ns, false);
    prometheus_write(&watch->prometheus, &watch->model.sample, false);
    if (watch->viewing) {
        usages_update(&watch->usages, &watch->model.sample);
        redraw(watch);
    } else if (watch->model.started) {
        write_sample(watch);
    } else if (now_ns >= watch->start_ns + SILENCE_NS) {
        explain_silence(watch);
    }

    /* Samples that were missed while we were stopped are skipped, and the beat is kept. */
    watch->next_sample_ns +=
        ((now_ns - watch->next_sample_ns) / period_ns(watch) + 1) * period_ns(watch);
}

static void signal_everything_started(const struct watch *watch, int signal)
{
    const struct program *const program = &watch->program;

    program_signal(program, signal);
    /* Only what we started knows a launch's own address. A script may not pass the signal on. */
    if (watch->options->socket == NULL && program->pid > 0)
        server_signal_peers(&watch->server, signal, program->pid);
}

static void on_signal(struct watch *watch, int signal, bool from_terminal)
{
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

static void on_request(struct watch *watch, enum view_request request)
{
    const uint64_t now_ns = clock_now_ns();

    /* What was sent before the key belongs before it. */
    if (request == VIEW_RESET || request == VIEW_RECORD)
        server_read(&watch->server, now_ns);
    if (request == VIEW_QUIT) {
        watch->ending = USER_LEFT;
    } else if (request == VIEW_RECORD) {
        recording_toggle(&watch->recording);
    } else if (request == VIEW_RESET) {
        model_reset(&watch->model);
        model_sample(&watch->model, now_ns, false);
        sample_afresh(watch, now_ns);
    } else if (request == VIEW_FASTER || request == VIEW_SLOWER) {
        watch->hz = view_next_rate(watch->hz, request == VIEW_FASTER ? 1 : -1, HIGHEST_HZ);
        watch->next_sample_ns = watch->model.sample.now_ns + period_ns(watch);
    }
}

/* Sleeps until something is due, and handles what woke us. */
static void wait_for_events(struct watch *watch)
{
    const uint64_t due_ns =
        min_u64(min_u64(min_u64(watch->next_sample_ns, recording_deadline_ns(&watch->recording)),
                        stop_ns(watch)),
                min_u64(server_deadline_ns(&watch->server), watch->handover_end_ns));
    const struct awakening woken =
        events_wait(&watch->events, watch->view.has_keys, watch->view.held_up,
                    server_wait_fd(&watch->server), due_ns);
    bool from_terminal;

    for (int signal; woken.signalled && (signal = events_signal(&watch->events, &from_terminal));)
        on_signal(watch, signal, from_terminal);
    if (woken.output_gone)
        watch->ending = OUTPUT_GONE;
    if (!watch->viewing || !woken.terminal)
        return;
    for (enum view_request request = VIEW_REDRAW; request != VIEW_IDLE && watch->ending == GOING_ON;
         request = view_read_key(&watch->view)) {
        on_request(watch, request);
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
        watch->sampling = true;
        sample_afresh(watch, min_u64(watch->model.origin_ns, now_ns));
    }
    if (now_ns >= stop_ns(watch))
        watch->ending = TIME_IS_UP;
    else if (program_is_over(watch, now_ns))
        watch->ending = PROGRAM_ENDED;
    if (watch->ending != GOING_ON)
        return;

    recording_flush(&watch->recording, now_ns);
    if (now_ns >= watch->next_sample_ns)
        take_sample(watch, now_ns);
}

static void await_exit(struct watch *watch)
{
    const uint64_t deadline_ns = clock_now_ns() + TERMINATION_NS;
    bool from_terminal;

    while (!watch->program.exited && clock_now_ns() < deadline_ns) {
        events_wait_for_signal(&watch->events, deadline_ns);
        if (events_signal(&watch->events, &from_terminal) != 0)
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
    prometheus_write(&watch->prometheus, &watch->model.sample, true);

    const bool recorded = recording_finish(&watch->recording);
    if (watch->viewing) {
        view_close(&watch->view);
        verdict_write_summary(stdout, &watch->model.sample);
        if (watch->ending == PROGRAM_ENDED && watch->interrupts == 0)
            verdict_write_ending(stdout, program, watch->model.started);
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
    if (!batch_succeeded(watch->output_error) || !recorded || watch->prometheus.failed)
        return EXIT_TROUBLE;
    return terminating ? 0 : program->status;
}

int watch(const struct options *options)
{
    static struct watch state;
    struct watch *const watch = &state;

    watch->options = options;
    watch->model.settings = options->model;
    watch->recording.options = options;
    watch->recording.model = &watch->model;
    watch->hz = options->hz;
    watch->viewing = options->output == OUTPUT_AUTO && view_is_possible();
    choose_address(watch);
    if (!events_open(&watch->events) ||
        !server_open(&watch->server, watch->address, &watch->model, &options->probe))
        return EXIT_TROUBLE;

    int status = start(watch);
    if (status != 0) {
        server_close(&watch->server);
        return status;
    }
    watch->viewing = watch->viewing && view_open(&watch->view, &watch->model);
    watch->start_ns = clock_now_ns();
    watch->next_sample_ns = watch->start_ns;
    watch->handover_end_ns = NEVER;

    for (step(watch); watch->ending == GOING_ON; step(watch))
        wait_for_events(watch);
    status = finish(watch);
    usages_clear(&watch->usages);
    model_clear(&watch->model);
    return status;
}
