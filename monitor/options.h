/* The command line. */
#pragma once

#include "monitor/model/stream.h"
#include "monitor/require.h"

#include <stdio.h>

/* For bad usage, and for a file that can't be read or written. */
#define EXIT_TROUBLE 2

enum action {
    ACTION_WATCH, /* start `command` or the demo and watch it; with neither, listen */
    ACTION_RUN,
    ACTION_DOCTOR,
    ACTION_REPLAY,
    ACTION_REPORT,
    ACTION_COMPARE,
    ACTION_EXPORT,
    ACTION_HELP,
    ACTION_VERSION,
};

enum output {
    OUTPUT_AUTO,
    OUTPUT_TEXT,
    OUTPUT_JSON,
};

enum export_format {
    EXPORT_CSV,
    EXPORT_MANGOHUD,
    EXPORT_TRACE,
};

struct options {
    enum action action;
    enum output output;
    char *const *command; /* or NULL */
    bool demo;
    double hz;
    struct model_settings model;
    uint64_t duration_ns; /* or 0 */
    const char *record_path;
    bool force;
    const char *socket;
    double overhead_percent; /* 0 if draws are not timed */
    struct wire_settings probe;
    const char *prometheus_path;

    char *const *files; /* as many as the action takes */
    uint64_t skip_ns;
    const char *stream; /* or NULL for all */
    const char *html_path;
    uint32_t export_format; /* enum export_format */
    struct requirement requirements[REQUIREMENTS_MAX];
    size_t requirement_count;
};

/* Returns false, after one line on standard error, if the command line is wrong. */
bool options_parse(int argc, char **argv, struct options *options);

/* A time as --skip takes it: from 0 to a year. */
bool options_parse_time(const char *text, uint64_t *ns);

void options_write_help(FILE *out);
