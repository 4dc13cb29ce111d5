#include "monitor/outputs/view/prose.h"

#include "monitor/escape.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define NUMBER_WIDTH 6
#define FACT_SIZE 1024

struct area prose_line(struct prose *page)
{
    struct area line = row_of(page->area, page->length++ - page->scroll);

    take_left(&line, 1);
    take_right(&line, 1);
    return line;
}

/* How much of a text goes on a line: whole words, unless one is longer than the line. */
static size_t line_length(const char *text, int columns)
{
    const size_t fitting = terminal_fit(text, clamp(columns, 2, columns));
    const char *const space = memrchr(text, ' ', fitting);

    if (text[fitting] != '\0' && space != NULL && space > text + fitting / 2)
        return (size_t)(space + 1 - text);
    return fitting > 0 ? fitting : strlen(text);
}

static void wrap(struct prose *page, const char *label, int indent, enum role role,
                 const char *bytes, size_t length)
{
    const size_t size = 4 * length + ESCAPED_SIZE;
    char *const text = malloc(size + length + 1);

    if (text == NULL)
        return;

    char *const raw = text + size;
    for (size_t i = 0; i < length; i++)
        raw[i] = (char)(bytes[i] == '\t' ? ' ' : bytes[i]);
    raw[length > 0 && bytes[length - 1] == '\r' ? length - 1 : length] = '\0';
    escape_into(raw, text, size);

    char *rest = text;
    do {
        struct area line = prose_line(page);
        struct area margin = take_left(&line, indent);
        char *const end = rest + line_length(rest, line.width);
        const char next = *end;

        *end = '\0';
        terminal_write(&margin, ROLE_ACCENT, rest == text ? label : "");
        terminal_write(&line, role, rest);
        *end = next;
        rest = end;
    } while (*rest != '\0');
    free(text);
}

void prose_text(struct prose *page, const char *label, enum role role, const char *text)
{
    wrap(page, label != NULL ? label : "", label != NULL ? PROSE_LABEL_WIDTH : 0, role, text,
         strlen(text));
}

void prose_fact(struct prose *page, const char *label, const char *format, ...)
{
    char text[FACT_SIZE];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    if (text[0] != '\0')
        prose_text(page, label, ROLE_PLAIN, text);
}

void prose_heading(struct prose *page, const char *heading)
{
    if (page->length > 0)
        prose_line(page);
    prose_text(page, NULL, ROLE_STRONG, heading);
}

void prose_listing(struct prose *page, const char *text)
{
    /* One line beyond the page is enough to show that there is more. */
    for (int number = 1; *text != '\0' && page->length <= page->scroll + page->area.height;
         number++) {
        const size_t length = strcspn(text, "\n");
        char label[16];

        snprintf(label, sizeof label, "%*d", NUMBER_WIDTH - 1, number);
        wrap(page, label, NUMBER_WIDTH, ROLE_PLAIN, text, length);
        text += length + (text[length] == '\n');
    }
}

int prose_end(const struct prose *page)
{
    const int last = page->length - page->area.height;
    struct area top = row_of(page->area, 0);
    struct area bottom = row_of(page->area, page->area.height - 1);

    if (page->scroll > 0)
        terminal_write_right(&top, ROLE_ACCENT, terminal_glyphs()->up);
    if (page->scroll < last)
        terminal_write_right(&bottom, ROLE_ACCENT, terminal_glyphs()->down);
    return clamp(page->scroll, 0, last);
}
