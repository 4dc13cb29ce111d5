#include "tests/support/shell.h"

#include "tests/support/test.h"

#include <fcntl.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#define COMMAND_SIZE 4096
#define RETRY_US 20000
#define RETRIES 2000

#define FORMAT_COMMAND(command, format)                                                            \
    do {                                                                                           \
        va_list arguments;                                                                         \
        va_start(arguments, format);                                                               \
        ck_assert_int_lt(vsnprintf(command, sizeof(command), format, arguments), sizeof(command)); \
        va_end(arguments);                                                                         \
    } while (0)

static void redirect(int fd, const char *path, int flags)
{
    if (path != NULL)
        dup2(open(path, flags | O_CLOEXEC, 0666), fd);
}

static pid_t spawn(const char *command, const char *out, const char *err)
{
    const pid_t pid = fork();

    ck_assert_int_ge(pid, 0);
    if (pid == 0) {
        prctl(PR_SET_PDEATHSIG, SIGTERM);
        /* A shell that started make in the background left these ignored. */
        signal(SIGINT, SIG_DFL);
        signal(SIGQUIT, SIG_DFL);
        redirect(STDIN_FILENO, "/dev/null", O_RDONLY);
        redirect(STDOUT_FILENO, out, O_WRONLY | O_CREAT | O_TRUNC);
        redirect(STDERR_FILENO, err, O_WRONLY | O_CREAT | O_TRUNC);
        execl("/bin/sh", "sh", "-c", command, (char *)NULL);
        _exit(127);
    }
    return pid;
}

int finish(pid_t pid)
{
    int status = 0;

    ck_assert_int_eq(waitpid(pid, &status, 0), pid);
    return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

const char *read_text(const char *path)
{
    FILE *const file = fopen(path, "re");
    char *text = NULL;
    size_t size = 0;

    ck_assert_msg(file != NULL, "cannot read %s", path);

    const ssize_t length = getdelim(&text, &size, '\0', file);
    fclose(file);
    if (length > 0)
        return text;
    free(text);
    return "";
}

struct outcome run(const char *format, ...)
{
    char command[COMMAND_SIZE];

    FORMAT_COMMAND(command, format);

    const int status = finish(spawn(command, ".out", ".err"));
    return (struct outcome){status, read_text(".out"), read_text(".err")};
}

const char *run_ok(const char *format, ...)
{
    char command[COMMAND_SIZE];

    FORMAT_COMMAND(command, format);

    const struct outcome outcome = run("%s", command);
    ck_assert_msg(outcome.status == 0, "%.1000s gave %d: %.2000s", command, outcome.status,
                  outcome.err);
    return outcome.out;
}

void await(const char *format, ...)
{
    char command[COMMAND_SIZE];

    FORMAT_COMMAND(command, format);
    for (int tries = 0; finish(spawn(command, "/dev/null", "/dev/null")) != 0; tries++) {
        ck_assert_msg(tries < RETRIES, "never came true: %.2000s", command);
        usleep(RETRY_US);
    }
}

pid_t start(const char *format, ...)
{
    char command[COMMAND_SIZE];
    char replacing[COMMAND_SIZE + 8];

    FORMAT_COMMAND(command, format);
    snprintf(replacing, sizeof replacing, "exec %s", command);
    return spawn(replacing, "/dev/null", NULL);
}

void start_display(void)
{
    char name[32];

    /* Without -noreset, the server turns clients away for a moment after each last one leaves. */
    start("Xvfb -displayfd 1 -noreset -nolisten tcp -screen 0 1024x768x24 >display 2>xvfb.log");
    await("grep -q . display");
    snprintf(name, sizeof name, ":%ld", strtol(read_text("display"), NULL, 10));
    setenv("DISPLAY", name, 1);
}

void start_compositor(void)
{
    start("weston --backend=headless-backend.so --socket=wayland --idle-time=0 --no-config "
          "2>weston.log");
    await("test -S wayland");
    setenv("WAYLAND_DISPLAY", "wayland", 1);
}

size_t count_lines(const char *text)
{
    size_t lines = 0;

    for (; *text != '\0'; text++)
        lines += *text == '\n';
    return lines;
}
