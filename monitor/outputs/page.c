#include "monitor/outputs/page.h"

#include "monitor/escape.h"
#include "monitor/memory.h"
#include "monitor/outputs/member.h"

#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

#define HASH_DIGITS 8
#define LINE_SIZE 1024

/* Cutting text at this many bytes is what keeps a page under its limit. */
#define CELL_SIZE 128

static const char style[] =
    ":root{color-scheme:light dark;--ink:#1d2430;--faint:#667085;--rule:#d9dee7;--paper:#fff;"
    "--a:#2563c9;--b:#d9730d;--bad:#d12f2f}"
    "@media(prefers-color-scheme:dark){:root{--ink:#e2e6ee;--faint:#98a2b3;--rule:#343b48;"
    "--paper:#14171c;--a:#6ea8ff;--b:#ffad5c;--bad:#ff6b6b}}"
    "body{font:15px/1.45 system-ui,sans-serif;color:var(--ink);background:var(--paper);"
    "max-width:1000px;margin:2em auto;padding:0 1em;overflow-wrap:anywhere}"
    "h1{font-size:1.5em}h2{font-size:1.2em;margin:2em 0 .4em;border-top:1px solid var(--rule);"
    "padding-top:1em}h3{font-size:1em;margin:1.6em 0 .3em}p{margin:.3em 0}"
    "div{overflow-x:auto;margin:.8em 0}"
    "table{border-collapse:collapse;font-variant-numeric:tabular-nums;overflow-wrap:normal}"
    "th,td{padding:.25em .7em;border-bottom:1px solid var(--rule);text-align:left}"
    "th{color:var(--faint);font-weight:500}.n{text-align:right;white-space:nowrap}"
    "svg{max-width:100%;height:auto;font-size:12px}svg text{fill:var(--faint)}"
    ".grid{stroke:var(--rule)}.budget{stroke:var(--faint);stroke-dasharray:5 4}"
    ".run0{color:var(--a)}.run1{color:var(--b)}.drop{color:var(--bad)}"
    "svg .key{fill:currentColor}path{fill:none;stroke:currentColor}"
    ".line{stroke-width:1.5;stroke-linejoin:round}.range{opacity:.8}"
    ".area{fill:currentColor;fill-opacity:.35}";

static void put_text(const struct page *page, const char *bytes)
{
    char *const text = memory_check(escape_as_utf8(bytes));
    char shown[4 * LINE_SIZE];

    if (!page->html) {
        escape_into(bytes, shown, sizeof shown);
        fputs(shown, page->out);
    }
    for (const char *at = text; page->html && *at != '\0'; at++) {
        if (*at == '<' || *at == '>' || *at == '&')
            fputs(*at == '<' ? "&lt;" : *at == '>' ? "&gt;" : "&amp;", page->out);
        else
            fputc(*at, page->out);
    }
    free(text);
}

static void put_element(const struct page *page, const char *tag, const char *text)
{
    if (page->html)
        fprintf(page->out, "<%s>", tag);
    put_text(page, text);
    if (page->html)
        fprintf(page->out, "</%s>", tag);
    fputc('\n', page->out);
}

/* Plain text sets a part off with an empty line. */
static void begin_part(const struct page *page)
{
    if (!page->html)
        fputc('\n', page->out);
}

void page_begin(const struct page *page, const char *title)
{
    if (page->html) {
        fprintf(page->out,
                "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
                "<meta name=\"viewport\" content=\"width=device-width,initial-scale=1\">\n"
                "<style>%s</style>\n",
                style);
        put_element(page, "title", title);
    }
    put_element(page, "h1", title);
}

void page_end(const struct page *page)
{
    if (page->html)
        fputs("</html>\n", page->out);
}

__attribute__((format(printf, 3, 0))) static void
put_formatted(const struct page *page, const char *tag, const char *format, va_list arguments)
{
    char text[LINE_SIZE];

    vsnprintf(text, sizeof text, format, arguments);
    put_element(page, tag, text);
}

void page_heading(const struct page *page, const char *format, ...)
{
    va_list arguments;

    begin_part(page);
    va_start(arguments, format);
    put_formatted(page, "h2", format, arguments);
    va_end(arguments);
}

void page_sentence(const struct page *page, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    put_formatted(page, "p", format, arguments);
    va_end(arguments);
}

static const char *format_cell(const struct page_column *column, struct json_object *row,
                               char text[CELL_SIZE])
{
    const double value = member_number(row, column->member);

    /* A small figure is not to read as 0. */
    const int decimals =
        column->decimals +
        (column->decimals > 0 && value != 0 && fabs(value) < pow(10, -column->decimals) ? 2 : 0);

    if (row == NULL)
        return column->heading;
    if (member_at(row, column->member) == NULL)
        return "-";
    if (isnan(value) || column->kind < CELL_NUMBER)
        snprintf(text, column->kind == CELL_HASH ? HASH_DIGITS + 1 : CELL_SIZE, "%s",
                 member_text(row, column->member));
    else
        snprintf(text, CELL_SIZE, column->kind == CELL_CHANGE && value != 0 ? "%+.*f" : "%.*f",
                 decimals, value);
    return text;
}

static int width_of(const char *bytes)
{
    char text[ESCAPED_SIZE];
    wchar_t wide[ESCAPED_SIZE];

    mbstowcs(wide, escape_for_terminal(bytes, text), ESCAPED_SIZE);
    return wcswidth(wide, ESCAPED_SIZE);
}

/* The headings if `row` is NULL. A column of no width is left out. */
static void put_row(const struct page *page, const struct page_column *columns, const int *widths,
                    struct json_object *row)
{
    const char *const tag = row != NULL ? "td" : "th";
    char buffer[CELL_SIZE];
    int owed = 0; /* spaces, which a line does not end with */

    fputs(page->html ? "<tr>" : "", page->out);
    for (size_t i = 0; columns[i].member != NULL; i++) {
        const char *const text = format_cell(&columns[i], row, buffer);
        const bool right = columns[i].kind >= CELL_NUMBER;
        const int padding = widths[i] - width_of(text);

        if (widths[i] == 0)
            continue;
        if (page->html)
            fprintf(page->out, "<%s%s>", tag, right ? " class=\"n\"" : "");
        else
            fprintf(page->out, "%*s", owed + 2 + (right ? padding : 0), "");
        put_text(page, text);
        if (page->html)
            fprintf(page->out, "</%s>", tag);
        owed = right ? 0 : padding;
    }
    fputs(page->html ? "</tr>\n" : "\n", page->out);
}

static struct json_object *row_at(struct json_object *rows, size_t index)
{
    return member_length(rows) > 0 ? json_object_array_get_idx(rows, index) : rows;
}

void page_table(const struct page *page, const char *title, const struct page_column *columns,
                struct json_object *rows, size_t most)
{
    const size_t all = json_object_is_type(rows, json_type_object) ? 1 : member_length(rows);
    const size_t count = all < most ? all : most;
    int widths[PAGE_COLUMNS_MAX] = {0};
    char buffer[CELL_SIZE];

    if (count == 0)
        return;
    for (size_t i = 0; columns[i].member != NULL; i++)
        for (size_t row = 0; row < count; row++)
            if (member_at(row_at(rows, row), columns[i].member) != NULL)
                widths[i] =
                    (int)fmax(fmax(widths[i], width_of(columns[i].heading)),
                              width_of(format_cell(&columns[i], row_at(rows, row), buffer)));

    begin_part(page);
    if (title != NULL)
        put_element(page, "h3", title);
    fputs(page->html ? "<div><table>\n" : "", page->out);
    put_row(page, columns, widths, NULL);
    for (size_t row = 0; row < count; row++)
        put_row(page, columns, widths, row_at(rows, row));
    fputs(page->html ? "</table></div>\n" : "", page->out);
}
