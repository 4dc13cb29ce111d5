/* The tab of the program's output. */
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
        const size_t length = strlen(line);

        if (length > 0 && line[length - 1] == '\r')
            line[length - 1] = '\0';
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
