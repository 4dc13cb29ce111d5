#include "monitor/options.h"

#include "ipc/address.h"

#include <err.h>
#include <fnmatch.h>
#include <getopt.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define SHORTEST_WINDOW_S 0.01
#define LONGEST_WINDOW_S 3600
#define LONGEST_DURATION_S (366 * 24 * 3600)

enum option_id {
    HZ,
    WINDOW,
    RECORD,
    FORCE,
    REFRESH,
    TARGET_FPS,
    BATCH,
    JSON,
    DURATION,
    FRAME_END,
    DRAW_TIMING,
    CALLS,
    OVERHEAD,
    SOCKET,
    PROMETHEUS,
    DEMO,
    HTML,
    SKIP,
    STREAM,
    REQUIRE,
    TO,
    HELP,
    VERSION,
    OPTION_COUNT,
};

/* getopt_long() gives a long option as its id plus this, clear of any short one. */
#define LONG_OPTION 256

static const struct {
    const char *name;
    const char *value;
    const char *help;
    const char *wants; /* ends the message for a bad value */
} table[OPTION_COUNT] = {
    [HZ] = {"hz", "N", "samples a second, 0.1 to 60 (default 4)", "a number from 0.1 to 60"},
    [WINDOW] = {"window", "TIME[,TIME...]", "averaging windows (default 1s,10s)",
                "one to four times from 10ms to 60m, such as 500ms,10s"},
    [RECORD] = {"record", "FILE", "write every frame to a CSV file", "a file name"},
    [FORCE] = {"force", NULL, "let --record replace an existing file", NULL},
    [REFRESH] = {"refresh", "HZ", "the display's rate, in place of the detected one",
                 "a number from 1 to 10000"},
    [TARGET_FPS] = {"target-fps", "N", "judge frames against a frame cap instead",
                    "a number from 1 to 10000"},
    [BATCH] = {"batch", NULL, "a line of text per sample, in place of the view", NULL},
    [JSON] = {"json", NULL, "a JSON object per sample, in place of the view", NULL},
    [DURATION] = {"duration", "TIME", "stop this long after the first frame",
                  "a time from 1ms to a year, such as 30s or 2m"},
    [FRAME_END] = {"frame-end", "CALL", "auto, swap, flush, finish, clear or marker",
                   "auto, swap, flush, finish, clear or marker"},
    [DRAW_TIMING] = {"draw-timing", "METHOD", "auto (default), inline, isolated or off",
                     "auto, inline, isolated or off"},
    [CALLS] = {"calls", "KIND[,KIND...]", "rank only these: draw, clear, copy, compute",
               "all, or some of draw, clear, copy and compute, such as draw,compute"},
    [OVERHEAD] = {"overhead", "PERCENT", "frame time that draw timing may cost (default 1)",
                  "a percentage from 0.01 to 100"},
    [SOCKET] = {"socket", "ADDR", "a socket path, or @name for an abstract socket",
                "a path or @name of at most 107 bytes"},
    [PROMETHEUS] = {"prometheus", "FILE", "keep a textfile for node_exporter current",
                    "a file name"},
    [DEMO] = {"demo", NULL, "watch the built-in scene; needs no display or GPU", NULL},
    [HTML] = {"html", "FILE", "write a report or comparison as a web page too", "a file name"},
    [SKIP] = {"skip", "TIME", "leave out the start of a file", "a time, such as 5s or 2m"},
    [STREAM] = {"stream", "WHICH", "read only these streams: NAME, PID or PID:SURFACE",
                "a name, a pid or PID:SURFACE"},
    [REQUIRE] = {"require", "EXPR", "exit with 1 unless it holds, as in 'fps_avg>=58'",
                 "a figure, one of < <= > >= == != and a number, in quotes: 'fps_avg>=58'"},
    [TO] = {"to", "FORMAT", "what export writes: csv, mangohud or trace", "csv, mangohud or trace"},
    [HELP] = {"help", NULL, "show this text", NULL},
    [VERSION] = {"version", NULL, "show the version", NULL},
};

#define BIT(id) (UINT32_C(1) << (id))
#define FOR_FILES (BIT(REFRESH) | BIT(TARGET_FPS) | BIT(SKIP) | BIT(STREAM))
#define FOR_REPORTS (FOR_FILES | BIT(JSON) | BIT(HTML) | BIT(REQUIRE))

static const struct {
    const char *name;
    uint32_t options;
    int files;
} actions[] = {
    [ACTION_WATCH] = {"watching", BIT(DEMO + 1) - 1, 0},
    [ACTION_RUN] = {"run", BIT(SOCKET), 0},
    [ACTION_DOCTOR] = {"doctor", 0, 0},
    [ACTION_REPLAY] = {"replay", FOR_FILES | BIT(HZ) | BIT(WINDOW) | BIT(BATCH) | BIT(JSON), 1},
    [ACTION_REPORT] = {"report", FOR_REPORTS, 1},
    [ACTION_COMPARE] = {"compare", FOR_REPORTS, 2},
    [ACTION_EXPORT] = {"export", FOR_FILES | BIT(TO), 1},
};

void options_write_help(FILE *out)
{
    fputs("Usage: rendertop [OPTIONS] [--] COMMAND [ARG...]   start a program and watch it\n"
          "       rendertop [OPTIONS] --demo                  watch the built-in scene\n"
          "       rendertop [OPTIONS]                         watch what `run` starts\n"
          "       rendertop run [--socket=ADDR] [--] COMMAND [ARG...]\n"
          "       rendertop replay FILE                       watch a recording\n"
          "       rendertop report FILE [--json] [--html=OUT] [--skip=TIME] [--require=EXPR]...\n"
          "       rendertop compare BEFORE AFTER [--json] [--html=OUT] [--require=EXPR]...\n"
          "       rendertop export FILE --to=csv|mangohud|trace\n"
          "       rendertop doctor                            check this machine's driver\n"
          "\n"
          "Shows the frame rate, dropped frames and heaviest draws of an OpenGL or Vulkan\n"
          "program. A FILE is a recording, or a capture from MangoHud or PresentMon.\n"
          "\n",
          out);
    for (size_t i = 0; i < OPTION_COUNT; i++) {
        const int width = fprintf(out, "  --%s%s%s", table[i].name, table[i].value ? "=" : "",
                                  table[i].value ? table[i].value : "");

        fprintf(out, "%*s%s\n", 27 - width, "", table[i].help);
    }
    fputs("\nTimes take ms, s or m; a bare number is seconds. See rendertop(1) for more.\n", out);
}

static bool parse_number(const char *text, const char *unit, double low, double high, double *value)
{
    char *end;

    *value = strtod(text, &end);
    return end != text && (*end == '\0' || strcmp(end, unit) == 0) && *value >= low &&
           *value <= high;
}

/* Reads a time from the start of `text`. Returns where it ends, or NULL. */
static const char *parse_time(const char *text, double low_s, double high_s, uint64_t *ns)
{
    char *end;
    double seconds = strtod(text, &end);

    if (end == text)
        return NULL;
    if (strncmp(end, "ms", 2) == 0) {
        seconds /= 1000;
        end += 2;
    } else if (*end == 'm' || *end == 's') {
        seconds *= *end++ == 'm' ? 60 : 1;
    }
    if (!(seconds >= low_s && seconds <= high_s))
        return NULL;
    *ns = (uint64_t)llround(seconds * (double)NS_PER_S);
    return end;
}

bool options_parse_time(const char *text, uint64_t *ns)
{
    text = parse_time(text, 0, LONGEST_DURATION_S, ns);
    return text != NULL && *text == '\0';
}

static bool parse_windows(const char *text, struct model_settings *model)
{
    for (model->window_count = 0; model->window_count < WINDOWS_MAX; text++) {
        text = parse_time(text, SHORTEST_WINDOW_S, LONGEST_WINDOW_S,
                          &model->windows_ns[model->window_count++]);
        if (text == NULL || *text != ',')
            return text != NULL && *text == '\0';
    }
    return false;
}

/* --target-fps wins over --refresh, in either order. */
static bool parse_budget(const char *text, enum budget_source source, struct budget *budget)
{
    double hz;

    if (!parse_number(text, "", 1, 10000, &hz))
        return false;
    if (source >= budget->source)
        *budget = (struct budget){hz, source};
    return true;
}

/* The place in `names` of the first `length` bytes of `text`. A name may be NULL. */
static bool parse_name(const char *text, size_t length, const char *const *names, uint32_t count,
                       uint32_t *place)
{
    for (*place = 0; *place < count; ++*place)
        if (names[*place] != NULL && strlen(names[*place]) == length &&
            strncmp(names[*place], text, length) == 0)
            return true;
    return false;
}

static bool parse_calls(const char *text, uint32_t *calls)
{
    /* In the order of enum wire_call, twice. */
    static const char *const names[] = {"draw",   "clear",  "copy",       "compute", "draws",
                                        "clears", "copies", "dispatches", "all"};
    uint32_t place;

    for (*calls = 0; parse_name(text, strcspn(text, ","), names, 2 * WIRE_CALL_LIMIT + 1, &place);
         text++) {
        *calls |= place < 2 * WIRE_CALL_LIMIT ? 1U << place % WIRE_CALL_LIMIT : WIRE_CALLS_ALL;
        text += strcspn(text, ",");
        if (*text == '\0')
            return true;
    }
    return false;
}

/* In `--record -- game` the name is missing: no file called "--" is wanted. */
static bool parse_path(const char *text, const char **path)
{
    *path = text;
    return text[0] != '\0' && text[0] != '-';
}

static bool parse_value(enum option_id id, const char *text, struct options *options)
{
    static const char *const methods[] = {[WIRE_METHOD_AUTO] = "auto",
                                          [WIRE_METHOD_INLINE] = "inline",
                                          [WIRE_METHOD_ISOLATED] = "isolated",
                                          [WIRE_METHOD_OFF] = "off"};
    static const char *const formats[] = {
        [EXPORT_CSV] = "csv", [EXPORT_MANGOHUD] = "mangohud", [EXPORT_TRACE] = "trace"};
    struct address address;

    switch (id) {
    case HZ:
        return parse_number(text, "", 0.1, 60, &options->hz);
    case WINDOW:
        return parse_windows(text, &options->model);
    case RECORD:
        return parse_path(text, &options->record_path);
    case PROMETHEUS:
        return parse_path(text, &options->prometheus_path);
    case HTML:
        return parse_path(text, &options->html_path);
    case SKIP:
        return options_parse_time(text, &options->skip_ns);
    case STREAM:
        options->stream = text;
        return text[0] != '\0';
    case REQUIRE:
        return requirement_parse(text, &options->requirements[options->requirement_count++]);
    case TO:
        return parse_name(text, strlen(text), formats, EXPORT_TRACE + 1, &options->export_format);
    case REFRESH:
        return parse_budget(text, BUDGET_REFRESH, &options->model.budget);
    case TARGET_FPS:
        return parse_budget(text, BUDGET_TARGET, &options->model.budget);
    case DURATION:
        return options_parse_time(text, &options->duration_ns) && options->duration_ns >= NS_PER_MS;
    case FRAME_END:
        return parse_name(text, strlen(text), boundary_names, WIRE_BOUNDARY_LIMIT,
                          &options->probe.frame_end);
    case DRAW_TIMING:
        return parse_name(text, strlen(text), methods, WIRE_METHOD_OFF + 1, &options->probe.method);
    case CALLS:
        return parse_calls(text, &options->probe.calls);
    case OVERHEAD:
        return parse_number(text, "%", 0.01, 100, &options->overhead_percent);
    case SOCKET:
        options->socket = text;
        return text[0] != '-' && address_parse(text, &address);
    default:
        return true;
    }
}

static void complain_of_option(int result, const char *word)
{
    if (result == ':')
        warnx("%s needs a value: %s", word, table[optopt - LONG_OPTION].wants);
    else if (optopt >= LONG_OPTION)
        warnx("--%s takes no value", table[optopt - LONG_OPTION].name);
    else if (optopt != 0)
        warnx("unknown option -%c; see rendertop --help", optopt);
    else
        warnx("unknown option %s; see rendertop --help", word);
}

/* Fills `given` with each option's value, or "" for one that takes none. */
static bool read_options(int argc, char **argv, struct options *options,
                         const char *given[OPTION_COUNT])
{
    struct option long_options[OPTION_COUNT + 1] = {0};
    int id;

    for (int i = 0; i < OPTION_COUNT; i++)
        long_options[i] =
            (struct option){table[i].name, table[i].value != NULL, NULL, LONG_OPTION + i};
    /* Options may follow a file, but those after a command are the command's. */
    const char *const shorts = actions[options->action].files > 0 ? ":h" : "+:h";
    optind = 0;
    while ((id = getopt_long(argc, argv, shorts, long_options, NULL)) != -1) {
        if (id == '?' || id == ':') {
            complain_of_option(id, argv[optind - 1]);
            return false;
        }

        const enum option_id index = id == 'h' ? HELP : (enum option_id)(id - LONG_OPTION);
        given[index] = table[index].value != NULL ? optarg : "";
        if (index == REQUIRE && options->requirement_count == REQUIREMENTS_MAX) {
            warnx("at most %d --require options can be given", REQUIREMENTS_MAX);
            return false;
        }
        if (!parse_value(index, given[index], options)) {
            warnx("--%s needs %s, not '%s'", table[index].name, table[index].wants, given[index]);
            return false;
        }
    }
    options->command = optind < argc ? argv + optind : NULL;
    return true;
}

static bool options_suit_action(const struct options *options,
                                const char *const given[OPTION_COUNT])
{
    for (enum option_id id = 0; id < OPTION_COUNT; id++) {
        if (given[id] == NULL || (actions[options->action].options & BIT(id)) != 0)
            continue;
        if (options->action == ACTION_RUN)
            warnx("run takes only --socket; give --%s to the rendertop that watches",
                  table[id].name);
        else
            warnx("--%s is not for %s; see rendertop --help", table[id].name,
                  actions[options->action].name);
        return false;
    }
    return true;
}

static bool take_files(struct options *options)
{
    const int wanted = actions[options->action].files;
    int count = 0;

    options->files = options->command;
    options->command = NULL;
    while (options->files != NULL && options->files[count] != NULL)
        count++;
    if (count != wanted)
        warnx("%s needs %s, and got %d", actions[options->action].name,
              wanted == 1 ? "one file" : "two files, BEFORE and AFTER", count);
    return count == wanted;
}

/* `--html a.csv b.csv` is more likely a slip than a wish to lose a.csv. */
static bool would_replace_capture(const char *path, char *const *files)
{
    struct stat output;
    struct stat input;

    if (path == NULL)
        return false;
    for (; files != NULL && *files != NULL; files++)
        if (stat(path, &output) == 0 && stat(*files, &input) == 0 && S_ISREG(input.st_mode) &&
            output.st_dev == input.st_dev && output.st_ino == input.st_ino)
            return true;
    return fnmatch("*.csv", path, FNM_CASEFOLD) == 0 || fnmatch("*.meta.json", path, 0) == 0;
}

static const char *conflict(const struct options *options, const char *const given[OPTION_COUNT],
                            bool separator_last)
{
    if (options->command == NULL && options->action == ACTION_RUN)
        return "run needs a command: rendertop run COMMAND [ARG...]";
    if (options->command == NULL && options->action == ACTION_WATCH && !options->demo &&
        separator_last)
        return "no command after --";
    if (options->command != NULL && options->demo)
        return "give either --demo or a command, not both";
    if (given[BATCH] != NULL && given[JSON] != NULL)
        return "give either --batch or --json, not both";
    if (options->action == ACTION_EXPORT && given[TO] == NULL)
        return "export needs --to=csv, --to=mangohud or --to=trace";
    if (would_replace_capture(options->html_path, options->files))
        return "--html names a recording, which the page would replace; try --html=report.html";
    if (would_replace_capture(options->prometheus_path, NULL))
        return "--prometheus names a recording, which it would replace; try a name in .prom";
    for (size_t i = 0; i < options->requirement_count; i++)
        if (options->requirements[i].relative && options->action != ACTION_COMPARE)
            return "a --require in percent is a change, which only compare has";
    return NULL;
}

static enum action action_named(const char *word)
{
    for (enum action action = ACTION_RUN; action <= ACTION_EXPORT; action++)
        if (strcmp(word, actions[action].name) == 0)
            return action;
    return ACTION_WATCH;
}

/* In `rendertop --json compare a b`, ImageMagick is not meant. It is after `--`. */
static bool read_late_action(int argc, char **argv, struct options *options,
                             const char *given[OPTION_COUNT])
{
    if (options->action != ACTION_WATCH || options->command == NULL ||
        strcmp(argv[optind - 1], "--") == 0 || actions[action_named(argv[optind])].files == 0)
        return true;
    options->action = action_named(argv[optind]);
    return read_options(argc - optind, argv + optind, options, given);
}

bool options_parse(int argc, char **argv, struct options *options)
{
    const enum action action = argc > 1 ? action_named(argv[1]) : ACTION_WATCH;
    const int skipped = action != ACTION_WATCH;
    const char *given[OPTION_COUNT] = {0};

    *options = (struct options){
        .action = action,
        .hz = 4,
        .model = {.budget = {ASSUMED_HZ, BUDGET_ASSUMED},
                  .window_count = 2,
                  .windows_ns = {NS_PER_S, 10 * NS_PER_S}},
        .overhead_percent = 1,
        .probe.calls = WIRE_CALLS_ALL,
    };
    if (!read_options(argc - skipped, argv + skipped, options, given) ||
        !read_late_action(argc, argv, options, given))
        return false;
    if (given[HELP] != NULL || given[VERSION] != NULL) {
        options->action = given[HELP] != NULL ? ACTION_HELP : ACTION_VERSION;
        return true;
    }
    if (action == ACTION_DOCTOR && argc > 2) {
        warnx("doctor takes no arguments");
        return false;
    }
    if (!options_suit_action(options, given) ||
        (actions[options->action].files > 0 && !take_files(options)))
        return false;
    options->force = given[FORCE] != NULL;
    options->demo = given[DEMO] != NULL;
    if (given[BATCH] != NULL || given[JSON] != NULL)
        options->output = given[JSON] != NULL ? OUTPUT_JSON : OUTPUT_TEXT;
    if (options->probe.method == WIRE_METHOD_OFF)
        options->overhead_percent = 0;
    options->probe.overhead_ppm = (uint32_t)lround(options->overhead_percent * 10000);

    const char *const problem = conflict(options, given, strcmp(argv[argc - 1], "--") == 0);
    if (problem != NULL)
        warnx("%s", problem);
    return problem == NULL;
}
