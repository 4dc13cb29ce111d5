/* What each key and click does. */
#include "monitor/outputs/view/keys.h"

#include "monitor/notice.h"
#include "monitor/options.h"

#include <bsd/string.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <wctype.h>

#define FAR (INT_MAX / 4)
#define WHEEL_ROWS 3
#define SEEK_NS (5 * NS_PER_S)
#define LONG_SEEK_NS (60 * NS_PER_S)

double view_next_rate(double rate, int direction, double highest)
{
    static const double rates[] = {0.1, 0.25, 0.5, 1, 2, 4, 10, 20, 30, 60, 120, 300, 1000};
    const int count = sizeof rates / sizeof rates[0];

    for (int i = direction > 0 ? 0 : count - 1; i >= 0 && i < count; i += direction)
        if ((rates[i] - rate) * direction > 0 && rates[i] <= highest)
            return rates[i];
    return rate;
}

static struct grid *tab_table(struct view *view)
{
    return &view->tables[tab_in_sight(view)];
}

static struct grid *focused_table(struct view *view)
{
    return arrows_pick_streams(view) ? &view->streams : tab_table(view);
}

static bool shows_page(const struct view *view)
{
    return view->helping || view->opened || !tab_is_table(tab_in_sight(view));
}

static void scroll_tab(struct view *view, int rows)
{
    if (shows_page(view))
        view->scroll = clamp(view->scroll + rows, 0, FAR);
    else
        tab_table(view)->move = rows;
}

static void scroll(struct view *view, int rows, int pages)
{
    if (arrows_pick_streams(view))
        view->streams.move = rows + pages * view->streams.page;
    else
        scroll_tab(view,
                   rows + pages * (shows_page(view) ? view->page_height : tab_table(view)->page));
}

static void show_tab(struct view *view, int tab)
{
    view->tab = (enum tab)((tab + TAB_COUNT) % TAB_COUNT);
    view->in_tab = true;
    view->opened = view->helping = false;
    view->scroll = 0;
}

static void open_row(struct view *view)
{
    if (arrows_pick_streams(view)) {
        view->in_tab = true;
    } else if (view->helping) {
        view->helping = false;
    } else if (tab_is_table(tab_in_sight(view)) && tab_table(view)->count > 0) {
        view->opened = !view->opened;
        view->in_tab = true;
        tab_table(view)->picked = true;
    }
    view->scroll = 0;
}

/* Undoes one thing, the most recent kind first. */
static void go_back(struct view *view)
{
    if (view->helping)
        view->helping = false;
    else if (view->opened)
        view->opened = false;
    else if (tab_table(view)->filter[0] != '\0')
        tab_table(view)->filter[0] = '\0';
    else if (view->zoomed)
        view->zoomed = false;
    else
        view->in_tab = tab_table(view)->picked = false;
    view->scroll = 0;
}

static void set_paused(struct view *view, bool paused)
{
    if (view->status.replaying) {
        view->paused = paused;
    } else if (paused) {
        /* The model may have let go of a stream since the last picture. */
        view_draw(view);
        view->paused = view->shown != NULL && scene_freeze(&view->scene);
    } else {
        scene_thaw(&view->scene);
        view->paused = false;
    }
    if (!view->paused)
        view->cursor_ns = 0;
}

static uint64_t shifted(uint64_t ns, int64_t by_ns)
{
    return by_ns < 0 ? ns - min_u64(ns, (uint64_t)-by_ns) : ns + (uint64_t)by_ns;
}

static enum view_request seek(struct view *view, uint64_t time_ns)
{
    view->seek_ns = min_u64(time_ns, view->status.length_ns);
    view->cursor_ns = view->paused ? view->scene.origin_ns + view->seek_ns : 0;
    return VIEW_SEEK;
}

static enum view_request seek_by(struct view *view, int64_t by_ns)
{
    const uint64_t from_ns = view->cursor_ns != 0 ? view->cursor_ns : view->scene.now_ns;

    return seek(view, shifted(scene_elapsed_ns(&view->scene, from_ns), by_ns));
}

/* Pauses. Returns false if there is no graph to point into. */
static bool take_cursor(struct view *view)
{
    if (!view->paused)
        set_paused(view, true);
    if (!view->paused || view->shown == NULL)
        return false;
    if (view->cursor_ns == 0)
        view->cursor_ns = graph_end_ns(view->shown);
    view->tables[TAB_DROPS].picked = view->tables[TAB_DROPS].picked && view->opened;
    return true;
}

static void point_at(struct view *view, uint64_t time_ns)
{
    const uint64_t start_ns = graph_start_ns(view->shown);

    view->cursor_ns = min_u64(time_ns > start_ns ? time_ns : start_ns, graph_end_ns(view->shown));
}

static enum view_request step(struct view *view, int count, bool far)
{
    const int64_t column_ns = (int64_t)graph_column_ns(&view->graph);

    if (view->status.replaying) {
        const int64_t near_ns = view->paused ? column_ns : (int64_t)SEEK_NS;

        return seek_by(view, count * (far ? (int64_t)LONG_SEEK_NS : near_ns));
    }
    if (take_cursor(view))
        point_at(view, shifted(view->cursor_ns, count * column_ns * (far ? view->graph.width : 1)));
    return VIEW_REDRAW;
}

static enum view_request jump_to_drop(struct view *view, int direction)
{
    const bool had_cursor = view->cursor_ns != 0;

    if (view->status.replaying)
        return direction > 0 ? VIEW_NEXT_DROP : VIEW_PREVIOUS_DROP;
    if (take_cursor(view)) {
        /* Without a cursor, the newest column is among the earlier ones. */
        const uint64_t from_ns = view->cursor_ns + (had_cursor ? 0 : graph_column_ns(&view->graph));
        const uint64_t found_ns = graph_find_drop(&view->graph, view->shown, from_ns, direction);

        if (found_ns != NS_UNKNOWN)
            point_at(view, found_ns);
        else
            view->message = direction > 0 ? NO_LATER_DROP : NO_EARLIER_DROP;
    }
    return VIEW_REDRAW;
}

/* As options take a time, or as the view shows one. */
static bool parse_time(char *text, uint64_t *ns)
{
    *ns = 0;
    for (int parts = 1; text != NULL; parts++) {
        uint64_t part_ns;

        if (parts > 3 || !options_parse_time(strsep(&text, ":"), &part_ns))
            return false;
        *ns = (uint64_t)fmin(60 * (double)*ns + (double)part_ns, (double)INT64_MAX);
    }
    return true;
}

static void edit(char text[GRID_FILTER_SIZE], int key)
{
    size_t length = strlen(text);

    if (key == INPUT_ERASE) {
        while (length > 0 && (text[--length] & 0xc0) == 0x80)
            continue;
    } else if (key == INPUT_ESCAPE) {
        length = 0;
    } else if (key < INPUT_NONE && iswprint((wint_t)key) &&
               length + MB_CUR_MAX < GRID_FILTER_SIZE) {
        length += (size_t)clamp(wctomb(text + length, (wchar_t)key), 0, MB_LEN_MAX);
    }
    text[length] = '\0';
}

static enum view_request type(struct view *view, int key)
{
    const enum prompt prompt = view->prompt;
    uint64_t time_ns;

    edit(view->typed, key);
    if (prompt == PROMPT_FILTER)
        strlcpy(tab_table(view)->filter, view->typed, GRID_FILTER_SIZE);
    if (key == '\n' || key == INPUT_ESCAPE)
        view->prompt = PROMPT_NONE;
    if (prompt == PROMPT_TIME && key == '\n') {
        if (parse_time(view->typed, &time_ns))
            return seek(view, time_ns);
        view->message = "That is not a time. Give it as 90, 90s, 1.5m or 1:30.";
    }
    return VIEW_REDRAW;
}

static void ask(struct view *view, enum prompt prompt, const char *typed)
{
    view->prompt = prompt;
    strlcpy(view->typed, typed, sizeof view->typed);
}

static enum view_request click(struct view *view, struct input input)
{
    switch (input.key) {
    case INPUT_WHEEL:
        if (input.over == INPUT_GRAPH || input.over == INPUT_PROGRESS)
            return step(view, input.value, false);
        if (input.over == INPUT_STREAM)
            view->streams.move = input.value;
        else
            scroll_tab(view, WHEEL_ROWS * input.value);
        break;
    case INPUT_STREAM:
        grid_click(&view->streams, input.row);
        view->streams.picked = true;
        view->in_tab = view->opened = false;
        break;
    case INPUT_STREAM_HEADING:
        grid_sort_by(&view->streams, input.value);
        break;
    case INPUT_ROW:
        view->in_tab = true;
        if (grid_click(tab_table(view), input.row))
            open_row(view);
        break;
    case INPUT_HEADING:
        grid_sort_by(tab_table(view), input.value);
        break;
    case INPUT_GRAPH:
        if (take_cursor(view))
            point_at(view, graph_time_at(&view->graph, input.column));
        break;
    case INPUT_PROGRESS:
        return seek(view, (uint64_t)((double)view->status.length_ns * input.column / input.value));
    default:
        break;
    }
    return VIEW_REDRAW;
}

/* The keys that move about in the tables and tabs. */
static void navigate(struct view *view, int key)
{
    static const struct {
        int key;
        int rows;
        int pages;
    } moves[] = {
        {INPUT_UP, -1, 0},     {'k', -1, 0},           {INPUT_DOWN, 1, 0},
        {'j', 1, 0},           {INPUT_PAGE_UP, 0, -1}, {INPUT_PAGE_DOWN, 0, 1},
        {INPUT_HOME, -FAR, 0}, {INPUT_END, FAR, 0},
    };

    for (size_t i = 0; i < sizeof moves / sizeof moves[0]; i++)
        if (moves[i].key == key)
            scroll(view, moves[i].rows, moves[i].pages);
    if (key >= '1' && key < '1' + TAB_COUNT)
        show_tab(view, key - '1');
    switch (key) {
    case '\t':
    case INPUT_BACK_TAB:
        show_tab(view, (int)view->tab + (key == '\t' ? 1 : -1));
        break;
    case '\n':
        open_row(view);
        break;
    case INPUT_ESCAPE:
    case INPUT_ERASE:
        go_back(view);
        break;
    case '?':
    case 'h':
    case INPUT_HELP:
        view->helping = !view->helping;
        view->scroll = 0;
        break;
    case 'w':
        view->streams.move =
            view->streams.position + 1 < view->streams.count ? 1 : -view->streams.position;
        view->opened = false;
        break;
    case 's':
        grid_sort_next(focused_table(view));
        break;
    case 'S':
        grid_sort_by(focused_table(view), focused_table(view)->column);
        break;
    case '/':
        if (!shows_page(view))
            ask(view, PROMPT_FILTER, tab_table(view)->filter);
        break;
    case 'z':
        view->zoomed = !view->zoomed;
        break;
    case '[':
    case ']':
        graph_zoom(&view->graph, key == ']' ? 1 : -1);
        break;
    default:
        break;
    }
}

static enum view_request press(struct view *view, int key)
{
    const bool replaying = view->status.replaying;

    switch (key) {
    case 'q':
    case 'Q':
        return VIEW_QUIT;
    case '+':
    case '=':
        return VIEW_FASTER;
    case '-':
        return VIEW_SLOWER;
    case 'r':
        return replaying ? VIEW_REDRAW : VIEW_RECORD;
    case 'c':
        if (replaying)
            return VIEW_REDRAW;
        set_paused(view, false);
        view->message = "The statistics start again from here.";
        return VIEW_RESET;
    case ' ':
        set_paused(view, !view->paused);
        return VIEW_REDRAW;
    case INPUT_LEFT:
    case '<':
        return step(view, -1, key == '<');
    case INPUT_RIGHT:
    case '>':
        return step(view, 1, key == '>');
    case 'n':
    case 'p':
        return jump_to_drop(view, key == 'n' ? 1 : -1);
    case 'g':
        if (replaying)
            ask(view, PROMPT_TIME, "");
        return VIEW_REDRAW;
    default:
        navigate(view, key);
        return VIEW_REDRAW;
    }
}

enum view_request view_read_key(struct view *view)
{
    const struct input input =
        view->has_keys ? terminal_input() : (struct input){.key = INPUT_NONE};

    if (input.key == INPUT_NONE)
        return VIEW_IDLE;
    if (input.key == INPUT_OTHER)
        return VIEW_REDRAW;
    view->message = NULL;
    view->read_notice = notice_latest();
    if (view->prompt != PROMPT_NONE)
        return type(view, input.key);
    return input.key >= INPUT_WHEEL ? click(view, input) : press(view, input.key);
}
