#include "monitor/program.h"

#include "monitor/options.h"

#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define EXIT_CANNOT_EXECUTE 126
#define EXIT_NOT_FOUND 127
#define EXIT_SIGNAL_BASE 128

static int report_exec_failure(const char *name, int error)
{
    warnx("%s: %s", name,
          error == ENOENT && !strchr(name, '/') ? "command not found" : strerror(error));
    return error == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_EXECUTE;
}

int program_exec(char *const *command)
{
    execvp(command[0], command);
    return report_exec_failure(command[0], errno);
}

static int open_log(struct program *program)
{
    const char *const folder = getenv("TMPDIR");

    snprintf(program->log_path, sizeof program->log_path, "%s/rendertop-XXXXXX.log",
             folder != NULL && folder[0] != '\0' ? folder : "/tmp");

    const int fd = mkostemps(program->log_path, (int)strlen(".log"), O_APPEND | O_CLOEXEC);
    if (fd < 0)
        warn("cannot make %s for the program's output", program->log_path);
    return fd;
}

/* In the child. Our standard output is for samples, so the program's goes elsewhere. */
static void become_program(const struct program_start *start, int output_fd, int report_fd)
{
    if (start->behind_view) {
        /* Outside the terminal's foreground group, it is not hung up on when we leave. */
        setpgid(0, 0);
        if (isatty(STDIN_FILENO))
            dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
    }
    if (start->dies_with_us)
        prctl(PR_SET_PDEATHSIG, SIGTERM);
    dup2(output_fd, STDOUT_FILENO);
    dup2(output_fd, STDERR_FILENO);
    sigprocmask(SIG_SETMASK, &start->signal_mask, NULL);
    execvp(start->command[0], start->command);

    const int error = errno;
    _exit(write(report_fd, &error, sizeof error) < 0 ? EXIT_CANNOT_EXECUTE : EXIT_NOT_FOUND);
}

/* Returns 0, or the errno of the failure. A pipe that exec closes tells the two apart. */
static int spawn(struct program *program, const struct program_start *start, int output_fd)
{
    int report[2];
    int error = 0;

    if (pipe2(report, O_CLOEXEC) != 0)
        return errno;
    program->pid = fork();
    if (program->pid == 0)
        become_program(start, output_fd, report[1]);
    if (program->pid < 0)
        error = errno;
    close(report[1]);
    if (program->pid > 0 && read(report[0], &error, sizeof error) > 0)
        waitpid(program->pid, NULL, 0);
    close(report[0]);
    return error;
}

int program_start(struct program *program, const struct program_start *start)
{
    const int output_fd = start->behind_view ? open_log(program) : STDERR_FILENO;

    if (output_fd < 0)
        return EXIT_TROUBLE;
    /* A launcher may start the game and exit. This makes the game our child then. */
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    program->own_group = start->behind_view;

    const int error = spawn(program, start, output_fd);
    if (start->behind_view)
        close(output_fd);
    if (error == 0)
        return 0;
    if (start->behind_view)
        unlink(program->log_path);
    return report_exec_failure(start->command[0], error);
}

void program_reap(struct program *program)
{
    int status;
    pid_t pid;

    while ((pid = waitpid(-1, &status, WNOHANG)) > 0) {
        if (pid == program->pid && !program->exited) {
            program->exited = true;
            program->signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
            program->status =
                program->signal != 0 ? EXIT_SIGNAL_BASE + program->signal : WEXITSTATUS(status);
        }
    }
    program->has_descendants = pid == 0;
}

void program_signal(const struct program *program, int signal)
{
    if (program->own_group && (!program->exited || program->has_descendants))
        kill(-program->pid, signal);
    else if (program->pid > 0 && !program->exited)
        kill(program->pid, signal);
}

off_t program_read_log(const struct program *program, char *text, size_t size)
{
    const int fd = open(program->log_path, O_RDONLY | O_CLOEXEC);
    ssize_t length = 0;
    off_t offset = 0;

    if (fd >= 0) {
        const off_t excess = lseek(fd, 0, SEEK_END) - (off_t)(size - 1);

        offset = excess > 0 ? excess : 0;
        length = pread(fd, text, size - 1, offset);
        close(fd);
    }
    for (ssize_t i = 0; i < length; i++)
        if (text[i] == '\0' || text[i] == '\t')
            text[i] = ' ';
    text[length > 0 ? length : 0] = '\0';
    return offset;
}

void program_finish_log(const struct program *program)
{
    struct stat status;

    if (stat(program->log_path, &status) != 0)
        return;
    if (status.st_size == 0 && program->exited && !program->has_descendants)
        unlink(program->log_path);
    else
        warnx("the program's output is in %s", program->log_path);
}
