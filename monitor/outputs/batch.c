#include "monitor/outputs/batch.h"

#include "monitor/outputs/json.h"
#include "monitor/outputs/text.h"

#include <err.h>
#include <errno.h>
#include <string.h>

int batch_write(enum output output, const struct sample *sample)
{
    if (output == OUTPUT_JSON)
        json_write_sample(stdout, sample);
    else
        text_write_sample(stdout, sample);
    return fflush(stdout) == 0 ? 0 : errno;
}

bool batch_succeeded(int error)
{
    if (error == 0 || error == EPIPE)
        return true;
    warnx("cannot write to standard output: %s", strerror(error));
    return false;
}
