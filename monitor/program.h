/* The program that rendertop starts: its output, its signals and its exit status. */
#pragma once

#include <limits.h>
#include <signal.h>
#include <stdbool.h>

struct program {
    pid_t pid; /* 0 if none was started */
    bool own_group;
    bool exited;
    bool has_descendants;    /* it left processes behind */
    int status;              /* as a shell would give it */
    int signal;              /* that ended it, or 0 */
    char log_path[PATH_MAX]; /* or "" */
};

struct program_start {
    char *const *command;
    bool behind_view; /* it gets no terminal: its output goes to a log, its signals come from us */
    bool dies_with_us;
    sigset_t signal_mask;
};

/* Replaces this process. If that fails, returns a shell's status after a line on standard error. */
int program_exec(char *const *command);

/* Returns 0, or the status to exit with after one line on standard error. */
int program_start(struct program *program, const struct program_start *start);

/* Takes note of children that have exited. */
void program_reap(struct program *program);

void program_signal(const struct program *program, int signal);

/* The end of the log, as a string with spaces for tabs and NULs. Returns its offset. */
off_t program_read_log(const struct program *program, char *text, size_t size);

/* Removes the log if the program has gone without writing to it, or else says where it is. */
void program_finish_log(const struct program *program);
