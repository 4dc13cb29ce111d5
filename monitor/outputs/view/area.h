/* Rectangles of cells. A layout is made by cutting pieces off one, each as far as there is room. */
#pragma once

struct area {
    int top;
    int left;
    int height;
    int width;
};

/* If the limits cross, `low` wins. */
static inline int clamp(int value, int low, int high)
{
    if (value > high)
        value = high;
    return value < low ? low : value;
}

static inline struct area take_top(struct area *rest, int rows)
{
    struct area taken = *rest;

    taken.height = clamp(rows, 0, rest->height);
    rest->top += taken.height;
    rest->height -= taken.height;
    return taken;
}

static inline struct area take_left(struct area *rest, int columns)
{
    struct area taken = *rest;

    taken.width = clamp(columns, 0, rest->width);
    rest->left += taken.width;
    rest->width -= taken.width;
    return taken;
}

static inline struct area take_bottom(struct area *rest, int rows)
{
    struct area taken = *rest;

    *rest = take_top(&taken, taken.height - rows);
    return taken;
}

static inline struct area take_right(struct area *rest, int columns)
{
    struct area taken = *rest;

    *rest = take_left(&taken, taken.width - columns);
    return taken;
}

/* One row of an area, or nothing if it has no such row. */
static inline struct area row_of(struct area area, int row)
{
    take_top(&area, row);
    return take_top(&area, row >= 0);
}
