#include "monitor/outputs/view/grid.h"

#include <bsd/string.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A text gets more than this only when the bar and the gaps have had their share. */
#define TEXT_WIDTH_FAIR 32
#define BAR_WIDTH_FAIR 10
#define BAR_WIDTH_MAX 20

struct cell cell_format(double number, const char *format, ...)
{
    struct cell cell = {.number = number, .text = "-"};
    va_list arguments;

    va_start(arguments, format);
    if (!isnan(number))
        vsnprintf(cell.text, sizeof cell.text, format, arguments);
    va_end(arguments);
    return cell;
}

struct cell cell_metric(enum metric metric, double value)
{
    struct cell cell = {.number = value};

    metric_format(metric, value, cell.text);
    if (metric == METRIC_DROPPED && value > 0)
        cell.role = ROLE_BAD;
    return cell;
}

struct cell cell_count(double count)
{
    return cell_metric(METRIC_FRAMES, count);
}

struct cell cell_text(const char *text)
{
    return (struct cell){.number = text[0] != '\0' ? 0 : NAN, .borrowed = text};
}

struct cell cell_texts(const char *text, const char *brief)
{
    struct cell cell = cell_text(text);

    strlcpy(cell.text, brief, sizeof cell.text);
    return cell;
}

struct cell cell_bar(double fraction, enum role role)
{
    return (struct cell){.number = fraction, .role = role};
}

static const char *text_of(const struct cell *cell)
{
    return cell->borrowed != NULL ? cell->borrowed : cell->text;
}

static const char *text_within(const struct cell *cell, int width)
{
    return cell->text[0] != '\0' && terminal_width(text_of(cell)) > width ? cell->text
                                                                          : text_of(cell);
}

static bool is_text(const struct column *column)
{
    return column->kind == COLUMN_TEXT || column->kind == COLUMN_PLACE;
}

static bool matches(const struct cell *cells, size_t count, const char *filter)
{
    for (size_t i = 0; i < count; i++)
        if (strcasestr(text_of(&cells[i]), filter) != NULL)
            return true;
    return false;
}

struct sorting {
    const struct cell *cells; /* by index of row */
    bool by_text;
    int direction;
};

/* Figures come largest first, and texts in alphabetical order. Unknown is last either way. */
static int compare(const void *a, const void *b, void *data)
{
    const struct sorting *const sorting = data;
    const size_t i = *(const size_t *)a;
    const size_t j = *(const size_t *)b;
    const struct cell *const left = &sorting->cells[i];
    const struct cell *const right = &sorting->cells[j];
    int order = (bool)isnan(left->number) - (bool)isnan(right->number);

    if (order == 0 && sorting->by_text)
        order = sorting->direction * strverscmp(text_of(left), text_of(right));
    else if (order == 0)
        order =
            sorting->direction * ((left->number < right->number) - (left->number > right->number));
    return order != 0 ? order : (i > j) - (i < j);
}

/* The rows that pass the filter, in order. The caller frees them. */
static size_t *arrange(struct grid *table, const struct rows *rows)
{
    size_t *const order = calloc(rows->count + 1, sizeof *order);
    struct cell *const keys = table->sorted ? calloc(rows->count + 1, sizeof *keys) : NULL;
    const bool filtered = table->filter[0] != '\0';

    if (!table->sorted)
        table->column = rows->natural;
    table->count = 0;
    for (size_t i = 0; order != NULL && i < rows->count; i++) {
        struct cell cells[GRID_COLUMNS_MAX];

        if (keys != NULL || filtered)
            rows->fill(rows->data, i, cells);
        if (keys != NULL)
            keys[i] = cells[table->column];
        if (!filtered || matches(cells, rows->column_count, table->filter))
            order[table->count++] = i;
    }
    if (order != NULL && keys != NULL) {
        struct sorting sorting = {keys, is_text(&rows->columns[table->column]),
                                  table->reversed ? -1 : 1};

        qsort_r(order, (size_t)table->count, sizeof *order, compare, &sorting);
    }
    free(keys);
    return order;
}

static size_t settle(struct grid *table, const struct rows *rows, const size_t *order)
{
    const int last = table->count - 1;
    const bool follows_end = rows->growing && !table->sorted;
    int position = follows_end ? last : 0;

    if (table->count == 0) {
        table->move = 0;
        return GRID_NO_ROW;
    }
    if (table->picked) {
        position = table->position;
        for (int i = 0; i <= last; i++)
            if (rows->key(rows->data, order[i]) == table->key)
                position = i;
    }
    table->position = clamp(position + table->move, 0, last);
    /* Moving against the end where the news comes in goes back to following it. */
    if (table->move != 0)
        table->picked = follows_end ? position + table->move <= last : position + table->move >= 0;
    table->move = 0;
    table->key = rows->key(rows->data, order[table->position]);
    return order[table->position];
}

size_t grid_select(struct grid *table, const struct rows *rows)
{
    size_t *const order = arrange(table, rows);
    const size_t selected = settle(table, rows, order);

    free(order);
    return selected;
}

/* A column that is left out has no width. */
struct layout {
    size_t count;
    int widths[GRID_COLUMNS_MAX];
    int gap;
};

static int total_width(const struct layout *layout)
{
    int total = 1 - layout->gap;

    for (size_t i = 0; i < layout->count; i++)
        total += layout->widths[i] > 0 ? layout->widths[i] + layout->gap : 0;
    return total;
}

/* The width that a column needs for its full or brief texts, or 0 if it has nothing to show. */
static int wanted_width(const struct rows *rows, size_t column, const struct cell *cells, int count,
                        bool brief)
{
    const struct column *const info = &rows->columns[column];
    int width =
        clamp(terminal_width(info->heading) + 1, is_text(info) ? 0 : info->width, INT16_MAX);
    bool empty = info->optional;

    for (int row = 0; row < count; row++) {
        const struct cell *const cell = &cells[(size_t)row * rows->column_count + column];

        width =
            clamp(terminal_width(brief ? text_within(cell, 0) : text_of(cell)), width, INT16_MAX);
        empty = empty && isnan(cell->number);
    }
    return empty ? 0 : width;
}

/* Gives the room that is left to the columns, a cell each in turn, as far as each one's limit. */
static void grow(struct layout *layout, const int *limits, int room)
{
    int left = room - total_width(layout);

    for (int before = 0; left != before;) {
        before = left;
        for (size_t i = 0; i < layout->count && left > 0; i++) {
            if (layout->widths[i] > 0 && layout->widths[i] < limits[i]) {
                layout->widths[i]++;
                left--;
            }
        }
    }
}

static void leave_out_a_column(struct layout *layout, const struct column *columns)
{
    size_t victim = 0;

    for (size_t i = 0; i < layout->count; i++)
        if (layout->widths[victim] == 0 ||
            (layout->widths[i] > 0 && columns[i].spare >= columns[victim].spare))
            victim = i;
    layout->widths[victim] = 0;
}

static struct layout lay_out(const struct rows *rows, const struct cell *cells, int count, int room)
{
    struct layout layout = {.count = rows->column_count, .gap = 1};
    int brief[GRID_COLUMNS_MAX] = {0};
    int fair[GRID_COLUMNS_MAX] = {0};
    int ample[GRID_COLUMNS_MAX] = {0};
    int full[GRID_COLUMNS_MAX] = {0};

    for (size_t i = 0; i < layout.count; i++) {
        const struct column *const column = &rows->columns[i];
        const bool bar = column->kind == COLUMN_BAR;
        const int needed = wanted_width(rows, i, cells, count, true);

        layout.widths[i] = is_text(column) ? clamp(needed, 0, column->width) : needed;
        brief[i] = clamp(needed, 0, TEXT_WIDTH_FAIR);
        fair[i] = bar ? BAR_WIDTH_FAIR : 0;
        ample[i] = bar ? BAR_WIDTH_MAX : 0;
        full[i] = wanted_width(rows, i, cells, count, false);
    }
    while (total_width(&layout) > room)
        leave_out_a_column(&layout, rows->columns);
    grow(&layout, brief, room);
    layout.gap = 2;
    if (total_width(&layout) > room)
        layout.gap = 1;
    grow(&layout, fair, room);
    grow(&layout, full, room);
    grow(&layout, ample, room);
    return layout;
}

/* Takes a column's place off a line that has had its margin taken off. */
static struct area take_field(struct area *line, const struct layout *layout, size_t column)
{
    const struct area field = take_left(line, layout->widths[column]);

    take_left(line, field.width > 0 ? layout->gap : 0);
    return field;
}

static void draw_text(struct area field, enum role role, enum column_kind kind, const char *text)
{
    const int excess = terminal_width(text) - field.width;

    if (kind == COLUMN_FIGURE)
        terminal_repeat(&field, role, " ", -excess);
    if (kind == COLUMN_PLACE && excess > 0) {
        terminal_write(&field, role, terminal_glyphs()->cut);
        text += terminal_fit(text, excess + 1);
    }
    terminal_write(&field, role, text);
}

static void draw_headings(struct area line, struct grid *table, const struct rows *rows,
                          const struct layout *layout, int key)
{
    const struct glyphs *const glyphs = terminal_glyphs();

    table->shown_columns = 0;
    take_left(&line, 1);
    for (size_t i = 0; i < rows->column_count; i++) {
        const struct column *const column = &rows->columns[i];
        const bool ascending = table->sorted ? is_text(column) != table->reversed : rows->growing;
        const char *const arrow = ascending ? glyphs->up : glyphs->down;
        const char *const sign = table->column == (int)i ? arrow : "";
        char text[CELL_TEXT_SIZE];

        const struct area field = take_field(&line, layout, i);
        if (field.width == 0 || column->kind == COLUMN_BAR)
            continue;
        snprintf(text, sizeof text, "%s%s", is_text(column) ? column->heading : sign,
                 is_text(column) ? sign : column->heading);
        draw_text(field, ROLE_ACCENT, column->kind, text);
        terminal_target(field, key, (int)i);
        table->shown_columns |= 1U << i;
    }
}

/* The highlight starts after a bar, which would read as its opposite in reverse video. */
static void draw_row(struct area line, const struct rows *rows, const struct layout *layout,
                     const struct cell *cells, enum role role)
{
    struct area ground = line;
    int plain_until = line.left;

    take_left(&line, 1);
    struct area fields = line;
    for (size_t i = 0; i < rows->column_count; i++)
        if (take_field(&fields, layout, i).width > 0 && rows->columns[i].kind == COLUMN_BAR)
            plain_until = fields.left - layout->gap;
    if (role != ROLE_PLAIN) {
        terminal_write(&ground, plain_until > ground.left ? ROLE_STRONG : role, ">");
        take_left(&ground, plain_until - ground.left);
        terminal_repeat(&ground, role, " ", ground.width);
    }
    for (size_t i = 0; i < rows->column_count; i++) {
        struct area field = take_field(&line, layout, i);
        const enum role base = field.left < plain_until && role != ROLE_PLAIN ? ROLE_STRONG : role;
        const enum role own =
            base >= ROLE_INVERSE || cells[i].role == ROLE_PLAIN ? base : cells[i].role;

        if (rows->columns[i].kind == COLUMN_BAR)
            terminal_bar(&field, own, cells[i].number);
        else
            draw_text(field, own, rows->columns[i].kind, text_within(&cells[i], field.width));
    }
}

static void draw_rows(struct area area, const struct grid *table, const struct rows *rows,
                      const struct layout *layout, const struct cell *cells, bool focused)
{
    const struct glyphs *const glyphs = terminal_glyphs();
    const enum role highlight = focused ? ROLE_PLAIN + ROLE_INVERSE : ROLE_STRONG;

    for (int row = 0; row < area.height; row++) {
        const int position = table->top + row;
        const bool selected = position == table->position;
        struct area line = row_of(area, row);

        draw_row(line, rows, layout, &cells[(size_t)row * rows->column_count],
                 selected ? highlight : ROLE_PLAIN);
        if (row == 0 && position > 0)
            terminal_write_right(&line, ROLE_ACCENT, glyphs->up);
        else if (row == area.height - 1 && position < table->count - 1)
            terminal_write_right(&line, ROLE_ACCENT, glyphs->down);
    }
}

void grid_draw(struct area area, struct grid *table, const struct rows *rows, bool focused,
               int row_key)
{
    size_t *const order = arrange(table, rows);

    settle(table, rows, order);

    const struct area headings = take_top(&area, 1);
    const struct area body = take_top(&area, table->count);
    struct cell *const cells = calloc((size_t)body.height * rows->column_count + 1, sizeof *cells);

    table->page = body.height;
    table->top = clamp(clamp(table->top, table->position + 1 - body.height, table->position), 0,
                       table->count - body.height);
    if (cells != NULL) {
        for (int row = 0; row < body.height; row++)
            rows->fill(rows->data, order[table->top + row],
                       &cells[(size_t)row * rows->column_count]);

        /* The last column is for the signs that there is more. */
        const struct layout layout =
            lay_out(rows, cells, body.height, clamp(body.width - 1, 0, body.width));
        draw_headings(headings, table, rows, &layout, row_key + 1);
        draw_rows(body, table, rows, &layout, cells, focused);
        terminal_target(body, row_key, 0);
    }
    free(cells);
    free(order);
}

void grid_sort_by(struct grid *table, int column)
{
    table->reversed = column == table->column && !table->reversed;
    table->column = column;
    table->sorted = column >= 0;
}

void grid_sort_next(struct grid *table)
{
    for (int step = 1; step <= GRID_COLUMNS_MAX; step++) {
        const int column = (table->column + step) % GRID_COLUMNS_MAX;

        if (table->shown_columns & 1U << column) {
            grid_sort_by(table, column);
            return;
        }
    }
}

bool grid_click(struct grid *table, int row)
{
    table->move = table->top + row - table->position;
    return table->move == 0;
}
