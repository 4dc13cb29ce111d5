/*
 * A libFuzzer target for every command that reads files. An input is a recording or a capture and
 * then, after a form feed each, the files that go beside it. tests/fuzz/run.sh runs it.
 */
#include "monitor/commands/commands.h"
#include "monitor/sources/playback.h"

#include <err.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void write_files(const uint8_t *data, size_t size)
{
    static const char *const names[] = {"f.csv", "f.draws.csv", "f.meta.json", "f.shaders.csv"};

    for (size_t i = 0; i < sizeof names / sizeof names[0]; i++) {
        const uint8_t *const feed = memchr(data, '\f', size);
        const size_t length = feed != NULL ? (size_t)(feed - data) : size;
        FILE *const file = fopen(names[i], "we");

        if (file == NULL || fwrite(data, 1, length, file) != length || fclose(file) != 0)
            err(EXIT_FAILURE, "%s", names[i]);
        data += length + (feed != NULL);
        size -= length + (feed != NULL);
    }
}

static int play_back(const struct options *options)
{
    static struct model model;
    struct playback *const playback = playback_open(options);

    if (playback == NULL)
        return EXIT_TROUBLE;
    model = (struct model){.settings = options->model};
    playback_feed(playback, &(struct playback_cursor){0}, &model, playback_length_ns(playback));
    model_sample(&model, playback_origin_ns(playback) + playback_length_ns(playback), true);
    model_clear(&model);
    playback_close(playback);
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const struct {
        int (*run)(const struct options *options);
        const char *line;
    } commands[] = {
        {report, "rendertop report f.csv --html=/dev/null --require=fps_avg>1"},
        {report, "rendertop report f.csv --json --refresh=144 --skip=20ms"},
        {compare, "rendertop compare before.csv f.csv --html=/dev/null"},
        {export, "rendertop export f.csv --to=csv --target-fps=50"},
        {export, "rendertop export f.csv --to=mangohud"},
        {export, "rendertop export f.csv --to=trace"},
        {play_back, "rendertop replay f.csv"},
    };
    /* The length picks one, so that a seed is no more than its files. */
    const size_t which = size % (sizeof commands / sizeof commands[0]);
    char *const line = strdup(commands[which].line);
    char *words[8] = {0};
    int count = 0;
    struct options options;

    for (char *rest = line; rest != NULL;)
        words[count++] = strsep(&rest, " ");
    if (!options_parse(count, words, &options))
        abort();
    write_files(data, size);
    commands[which].run(&options);
    free(line);
    return 0;
}
