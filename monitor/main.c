#include "config.h"
#include "monitor/commands/commands.h"
#include "monitor/doctor.h"
#include "monitor/options.h"
#include "monitor/preload.h"
#include "monitor/program.h"
#include "monitor/replay.h"
#include "monitor/watch.h"

#include <err.h>
#include <fcntl.h>
#include <locale.h>
#include <unistd.h>

/* Otherwise a socket or a recording could get one of these numbers, and our output with it. */
static void fill_standard_descriptors(void)
{
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0)
            (void)open("/dev/null", O_RDWR);
}

static int finish_output(int status)
{
    if (fflush(stdout) == 0 && !ferror(stdout))
        return status;
    warn("cannot write to standard output");
    return EXIT_TROUBLE;
}

int main(int argc, char **argv)
{
    struct options options;

    /* Characters only: numbers are read and written with a decimal point in every locale. */
    setlocale(LC_CTYPE, "");
    if (!options_parse(argc, argv, &options))
        return EXIT_TROUBLE;

    switch (options.action) {
    case ACTION_HELP:
        options_write_help(stdout);
        return 0;
    case ACTION_VERSION:
        puts(PACKAGE_STRING);
        return 0;
    case ACTION_RUN:
        return preload_set_environment(options.socket) ? program_exec(options.command)
                                                       : EXIT_TROUBLE;
    case ACTION_DOCTOR:
        fill_standard_descriptors();
        return doctor();
    case ACTION_REPORT:
        return finish_output(report(&options));
    case ACTION_COMPARE:
        return finish_output(compare(&options));
    case ACTION_EXPORT:
        return finish_output(export(&options));
    case ACTION_REPLAY:
        fill_standard_descriptors();
        return replay(&options);
    default:
        fill_standard_descriptors();
        return watch(&options);
    }
}
