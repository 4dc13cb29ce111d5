#include "tests/support/results.h"

#include "monitor/outputs/row.h"
#include "tests/support/shell.h"
#include "tests/support/test.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789"

/* Cuts the text into cells, which the row points to. */
static char *read_row(char *text, struct row *row)
{
    char *number = (char *)row;
    char *word = number + offsetof(struct row, cause);

    for (size_t i = 0; i < COLUMN_COUNT; i++) {
        const size_t length = strspn(text, row_column_is_text(i) ? LETTERS : "-.0123456789");

        if (text[length] != (i + 1 < COLUMN_COUNT ? ',' : '\n'))
            ck_abort_msg("not a whole row at: %.80s", text);
        text[length] = '\0';
        if (row_column_is_text(i))
            word = mempcpy(word, &text, sizeof text);
        else
            number =
                mempcpy(number, &(double){length > 0 ? strtod(text, NULL) : NAN}, sizeof(double));
        text += length + 1;
    }
    return text;
}

static struct recording new_recording(size_t room)
{
    const struct recording recording = {.rows = calloc(room + 1, sizeof(struct row))};

    ck_assert_ptr_nonnull(recording.rows);
    return recording;
}

struct recording read_recording(const char *path)
{
    char *text = strdup(read_text(path));
    struct recording recording = new_recording(count_lines(text));

    ck_assert_int_eq(strncmp(text, RECORDING_HEADER, strlen(RECORDING_HEADER)), 0);
    for (text += strlen(RECORDING_HEADER); *text != '\0';)
        text = read_row(text, &recording.rows[recording.count++]);
    return recording; // NOLINT(clang-analyzer-unix.Malloc): the rows point into the text
}

struct recording rows_of(struct recording recording, unsigned surface)
{
    struct recording stream = new_recording(recording.count);

    for (size_t i = 0; i < recording.count; i++)
        if (recording.rows[i].surface == surface)
            stream.rows[stream.count++] = recording.rows[i];
    return stream;
}

size_t count_gpu_times(struct recording recording)
{
    size_t count = 0;

    for (size_t i = 0; i < recording.count; i++)
        count += isnan(recording.rows[i].gpu_ms) ? 0 : 1;
    return count;
}

void assert_frames(struct recording recording, size_t count)
{
    ck_assert_uint_eq(recording.count, count);
    for (size_t i = 0; i < count; i++)
        if (recording.rows[i].frame != (double)i)
            ck_abort_msg("row %zu is frame %g", i, recording.rows[i].frame);
}

struct json_object *parse_json(const char *text)
{
    struct json_tokener *const reader = json_tokener_new();

    json_tokener_set_flags(reader, JSON_TOKENER_STRICT | JSON_TOKENER_ALLOW_TRAILING_CHARS |
                                       JSON_TOKENER_VALIDATE_UTF8);

    struct json_object *const root = json_tokener_parse_ex(reader, text, (int)strlen(text));
    json_tokener_free(reader);
    ck_assert_msg(root != NULL, "not JSON: %.500s", text);
    return root;
}

struct json_object *last_sample(const char *out)
{
    ck_assert_uint_gt(count_lines(out), 0);

    const char *const before = memrchr(out, '\n', strlen(out) - 1);
    return parse_json(before != NULL ? before + 1 : out);
}

/* json-c before 0.17 can't point at a null. */
static struct json_object *member_at(struct json_object *root, const char *pointer)
{
    const char *const name = strrchr(pointer, '/') + 1;
    struct json_object *parent = NULL;
    struct json_object *member = NULL;

    ck_assert_msg(json_pointer_getf(root, &parent, "%.*s", (int)(name - 1 - pointer), pointer) ==
                          0 &&
                      json_object_object_get_ex(parent, name, &member),
                  "no %s in %.2000s", pointer, json_object_to_json_string(root));
    return member;
}

double number_at(struct json_object *root, const char *pointer)
{
    struct json_object *const member = member_at(root, pointer);

    return member != NULL ? json_object_get_double(member) : NAN;
}

const char *text_at(struct json_object *root, const char *pointer)
{
    return json_object_get_string(member_at(root, pointer));
}

size_t length_at(struct json_object *root, const char *pointer)
{
    return json_object_array_length(member_at(root, pointer));
}
