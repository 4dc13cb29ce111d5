#include "monitor/events.h"

#include "ipc/clock.h"

#include <err.h>
#include <poll.h>
#include <sys/signalfd.h>
#include <unistd.h>

/* Signals are only blocked, so that a program inherits the dispositions that we did. */
bool events_open(struct events *events)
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
    events->signal_fd = signalfd(-1, &signals, SFD_NONBLOCK | SFD_CLOEXEC);
    sigaddset(&signals, SIGPIPE);
    sigaddset(&signals, SIGXFSZ);
    /* ncurses gets this one only during a wait, so that no resize slips in just before one. */
    sigaddset(&signals, SIGWINCH);
    if (events->signal_fd < 0 || sigprocmask(SIG_BLOCK, &signals, &events->original_mask) != 0) {
        warn("cannot take signals");
        return false;
    }
    sigprocmask(SIG_BLOCK, NULL, &events->waiting_mask);
    sigdelset(&events->waiting_mask, SIGWINCH);
    return true;
}

/* Returns false if a signal's handler ran. */
static bool poll_until(const struct events *events, struct pollfd *fds, nfds_t count,
                       uint64_t due_ns)
{
    const struct timespec timeout = ns_to_timespec(due_ns - min_u64(due_ns, clock_now_ns()));

    return ppoll(fds, count, due_ns != NEVER ? &timeout : NULL, &events->waiting_mask) >= 0;
}

void events_wait_for_signal(const struct events *events, uint64_t due_ns)
{
    poll_until(events, &(struct pollfd){events->signal_fd, POLLIN, 0}, 1, due_ns);
}

struct awakening events_wait(const struct events *events, bool for_keys, bool for_output, int fd,
                             uint64_t due_ns)
{
    enum {
        SIGNALS,
        OUTPUT,
        KEYS,
        OTHER,
        WAITED
    };
    struct pollfd fds[WAITED] = {
        [SIGNALS] = {events->signal_fd, POLLIN, 0},
        [OUTPUT] = {STDOUT_FILENO, for_output ? POLLOUT : 0, 0},
        [KEYS] = {for_keys ? STDIN_FILENO : -1, POLLIN, 0},
        [OTHER] = {fd, POLLIN, 0},
    };
    const bool interrupted = !poll_until(events, fds, WAITED, due_ns);

    return (struct awakening){
        .signalled = fds[SIGNALS].revents != 0,
        .output_gone = (fds[OUTPUT].revents & ~POLLOUT) != 0 || (fds[KEYS].revents & ~POLLIN) != 0,
        .terminal = interrupted || fds[KEYS].revents != 0 || fds[OUTPUT].revents == POLLOUT,
    };
}

int events_signal(const struct events *events, bool *from_terminal)
{
    struct signalfd_siginfo info;

    if (read(events->signal_fd, &info, sizeof info) <= 0)
        return 0;
    *from_terminal = info.ssi_code == SI_KERNEL;
    return (int)info.ssi_signo;
}
