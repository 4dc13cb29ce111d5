/* The tab of the program's output. */
#include "monitor/escape.h"
#include "monitor/outputs/view/listing.h"

#include <bsd/string.h>

#define TAIL_SIZE 65536

static const struct column columns[] = {{"OUTPUT", COLUMN_TEXT, 1, 0, false}};

static struct tail {
    bool read;
    off_t offset; /* of `text` in the file */
    char text[TAIL_SIZE];
    size_t count;
    uint16_t starts[TAIL_SIZE];
} tail;

/* Many programs colour their output even in a file, and rewrite a line to show progress. */
static void clean(char *line)
{
    char *end = line;

    for (const char *c = line; *c != '\0'; c++) {
        const char *const last =
            c[0] == '\033' && c[1] == '[' ? c + 2 + strspn(c + 2, "0123456789;") : "";

        if (*last == 'm' || *last == 'K')
            c = last;
        else if (*c != '\r')
            *end++ = *c;
        else if (c[1] != '\0')
            end = line;
    }
    *end = '\0';
}

static void read_tail(const struct program *program)
{
    char *rest = tail.text;

    tail.read = true;
    tail.count = 0;
    tail.offset = program_read_log(program, tail.text, TAIL_SIZE);
    /* Where the beginning is left out, the first line is not whole. */
    if (tail.offset > 0 && strchr(rest, '\n') != NULL)
        strsep(&rest, "\n");
    while (rest != NULL && *rest != '\0') {
        char *const line = strsep(&rest, "\n");

        clean(line);
        tail.starts[tail.count++] = (uint16_t)(line - tail.text);
    }
}

static const char *line_at(size_t index)
{
    return tail.text + tail.starts[index];
}

static uint64_t key(const void *data, size_t index)
{
    (void)data;
    return (uint64_t)tail.offset + tail.starts[index];
}

static void fill(const void *data, size_t index, struct cell *cells)
{
    (void)data;
    cells[0] = cell_text(line_at(index));
}

static void describe(struct prose *page, const void *data, size_t index)
{
    prose_text(page, NULL, ROLE_PLAIN, line_at(index));
    prose_line(page);
    prose_fact(page, "All of it", "%s", ((const struct program *)data)->log_path);
}

void log_write_end(FILE *out, const struct program *program, size_t lines)
{
    char text[ESCAPED_SIZE];

    read_tail(program);
    for (size_t i = tail.count - min_u64(tail.count, lines); i < tail.count; i++)
        fprintf(out, "  %s\n", escape_for_terminal(line_at(i), text));
}

struct listing listing_of_log(const struct program *program, bool fresh)
{
    struct listing listing = {
        .rows = {GRID_COLUMNS(columns), .natural = -1, .growing = true, .data = program, .key = key,
                 .fill = fill},
        .excuse = "Only a program that rendertop starts has its output here.",
        .describe = describe,
    };

    if (program == NULL || program->log_path[0] == '\0')
        return listing;
    if (fresh || !tail.read)
        read_tail(program);
    listing.rows.count = tail.count;
    listing.excuse = "The program has written nothing.";
    strlcpy(listing.remark, basename(program->log_path), sizeof listing.remark);
    return listing;
}
