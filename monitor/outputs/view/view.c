#include "monitor/outputs/view/view.h"

#include "monitor/notice.h"
#include "monitor/outputs/view/info.h"
#include "monitor/outputs/view/keys.h"
#include "monitor/outputs/view/listing.h"
#include "monitor/outputs/view/spread.h"
#include "monitor/outputs/view/streams.h"
#include "monitor/outputs/view/verdict.h"

#include <string.h>
#include <unistd.h>

/* From this width on, the histogram has a place beside the graph. */
#define WIDE 140
#define SPREAD_WIDTH 48

/* The selected row's details go below the table if there is room, and in a tall tab in any case. */
#define PREVIEW_HEIGHT_MIN 7
#define TALL_TAB 26

/* Below these heights, a tab that needs room takes that of the figures, or of the graph. */
#define ROOM_FOR_FIGURES 44
#define ROOM_FOR_GRAPH 30

#define GRAPH_HEIGHT_MIN 4
#define GRAPH_HEIGHT_FAIR 11
#define GRAPH_HEIGHT_MAX 20
#define MESSAGE_ROWS_MAX 3

bool view_is_possible(void)
{
    return terminal_is_capable();
}

bool view_open(struct view *view, const struct model *model)
{
    view->model = model;
    if (!terminal_open())
        return false;
    view->has_keys = isatty(STDIN_FILENO);
    notice_hold(true);
    return true;
}

void view_close(struct view *view)
{
    scene_thaw(&view->scene);
    terminal_close();
    notice_hold(false);
}

static void draw_title(struct area line, const struct view *view)
{
    const struct view_status *const status = &view->status;
    char text[WORDS_SIZE];

    terminal_write(&line, ROLE_STRONG, " rendertop");
    if (status->path != NULL) {
        const char *const name = basename(status->path);
        struct area end = take_right(&line, clamp(terminal_width(name) + 11, 0, line.width - 20));

        if (status->replaying)
            snprintf(text, sizeof text, " %s ", name);
        else
            snprintf(text, sizeof text, " %s %s %s ", terminal_glyphs()->dot,
                     status->record_failed ? "FAILED" : "REC", name);
        line.width += take_left(&end, end.width - terminal_width(text)).width;
        terminal_write(&end, status->replaying ? ROLE_STRONG : ROLE_BAD, text);
    }
    if (view->paused && !status->replaying) {
        take_left(&line, 2);
        terminal_write(&line, ROLE_WARNING + ROLE_INVERSE, " PAUSED ");
    }

    char parts[3][WORDS_SIZE] = {""};
    if (view->shown != NULL) {
        budget_describe(view->shown->stream->budget, parts[0]);
        snprintf(parts[1], WORDS_SIZE, "budget %.2f ms", known_ms(view->shown->stream->budget.ns));
    }
    if (!status->replaying)
        snprintf(parts[2], WORDS_SIZE, "sampling %g Hz", status->rate);
    for (size_t i = 0; i < 3; i++)
        if (parts[i][0] != '\0' && terminal_width(parts[i]) + 2 <= line.width)
            terminal_put(&line, ROLE_PLAIN, "  %s", parts[i]);
}

static void draw_progress(struct area line, const struct view *view)
{
    const uint64_t time_ns = scene_elapsed_ns(&view->scene, view->scene.now_ns);
    const uint64_t length_ns = view->status.length_ns;
    const char *const halt = time_ns >= length_ns ? "  END  " : "PAUSED ";
    char time[WORDS_SIZE];
    char length[WORDS_SIZE];

    take_left(&line, 1);
    take_right(&line, 1);
    terminal_put(&line, (view->paused ? ROLE_WARNING : ROLE_ACCENT) + ROLE_INVERSE, " %s",
                 view->paused ? halt : "REPLAY ");
    words_for_clock(length_ns, length);
    terminal_put(&line, ROLE_STRONG, " %4gx  %*s", view->status.rate, (int)strlen(length),
                 words_for_clock(time_ns, time));
    terminal_put(&line, ROLE_PLAIN, " of %s ", length);
    terminal_target(line, INPUT_PROGRESS, clamp(line.width - 1, 1, line.width));
    terminal_bar(&line, ROLE_ACCENT, length_ns > 0 ? (double)time_ns / (double)length_ns : 1);
    terminal_repeat(&line, ROLE_FAINT, terminal_glyphs()->track, line.width);
}

static void draw_tab_bar(struct area line, const struct view *view, const char *remark)
{
    static const char *const names[TAB_COUNT] = {"Draws",     "Shaders", "Passes", "Drops",
                                                 "Histogram", "Log",     "Info"};
    const struct grid *const table = &view->tables[view->tab];
    const bool numbered = line.width >= 100;
    char text[WORDS_SIZE];

    take_left(&line, 1);
    for (enum tab tab = 0; tab < TAB_COUNT; tab++) {
        /* The brackets are for a terminal, or a copy of the screen, that has no highlights. */
        const bool current = tab == view->tab;
        const int width = snprintf(text, sizeof text, "%c%.*d%s%s%c", current ? '[' : ' ', numbered,
                                   numbered ? (int)tab + 1 : 0, numbered ? " " : "", names[tab],
                                   current ? ']' : ' ');
        struct area button = take_left(&line, width);

        terminal_target(button, '1' + (int)tab, 0);
        terminal_write(&button, current ? ROLE_ACCENT + ROLE_INVERSE : ROLE_STRONG, text);
    }
    take_left(&line, 1);
    take_right(&line, 1);
    if (table->filter[0] != '\0') {
        snprintf(text, sizeof text, "%d with \"%s\"", table->count, table->filter);
        remark = text;
    }
    terminal_repeat(&line, ROLE_FAINT, terminal_glyphs()->line,
                    line.width - terminal_width(remark) - (remark[0] != '\0'));
    take_left(&line, line.width - terminal_width(remark));
    terminal_write(&line, remark == text ? ROLE_WARNING : ROLE_PLAIN, remark);
}

static struct prose begin_page(struct area area, struct view *view)
{
    view->page_height = area.height;
    return (struct prose){.area = area, .scroll = view->scroll};
}

static void draw_preview(struct area area, const struct listing *listing, size_t selected)
{
    struct area rule = take_top(&area, 1);
    struct prose page = {.area = area};

    terminal_target(area, '\n', 0);
    terminal_repeat(&rule, ROLE_FAINT, terminal_glyphs()->line, rule.width);
    listing->describe(&page, listing->rows.data, selected);
    prose_end(&page);
}

/* Returns the index of the selected row, or GRID_NO_ROW. */
static size_t draw_listing(struct area area, struct view *view, const struct listing *listing)
{
    struct grid *const table = &view->tables[tab_in_sight(view)];
    const uint64_t key = table->key;
    const size_t selected = grid_select(table, &listing->rows);
    struct prose page = begin_page(area, view);

    if (view->opened && (selected == GRID_NO_ROW || table->key != key)) {
        view->opened = false;
        view->message = "That row has left the list.";
    }
    if (selected == GRID_NO_ROW) {
        prose_line(&page);
        prose_text(&page, NULL, ROLE_PLAIN,
                   listing->rows.count > 0 ? "No row passes the filter." : listing->excuse);
    } else if (view->opened) {
        listing->describe(&page, listing->rows.data, selected);
        view->scroll = prose_end(&page);
    } else {
        const int most = area.height >= TALL_TAB ? area.height * 3 / 5 : area.height;
        const int spare = area.height - clamp(table->count + 2, area.height / 3, most);

        if (spare >= PREVIEW_HEIGHT_MIN && !view->zoomed && tab_in_sight(view) != TAB_LOG)
            draw_preview(take_bottom(&area, spare), listing, selected);
        grid_draw(area, table, &listing->rows, !arrows_pick_streams(view), INPUT_ROW);
    }
    return selected;
}

static struct listing listing_in_sight(const struct view *view)
{
    const enum tab tab = tab_in_sight(view);

    if (tab == TAB_LOG)
        return listing_of_log(view->status.program, !view->paused);
    if (tab == TAB_DROPS)
        return listing_of_drops(view->shown);

    struct listing listing = listing_of_ranking(view->shown, (enum wire_subject)tab);
    if (view->status.replaying)
        listing.excuse = "The recording has no samples of these at this time.";
    return listing;
}

/* Returns the time of the dropped frame that the user has picked in it, or 0. */
static uint64_t draw_tab(struct area area, struct view *view)
{
    const struct area bar = take_top(&area, 1);

    if (tab_is_table(view->tab)) {
        const struct listing listing = listing_in_sight(view);
        const size_t selected = draw_listing(area, view, &listing);

        draw_tab_bar(bar, view, listing.remark);
        return view->tab == TAB_DROPS && view->tables[TAB_DROPS].picked && selected != GRID_NO_ROW
                   ? timeline_drop(&view->shown->stream->timeline, selected)->end_ns
                   : 0;
    }
    draw_tab_bar(bar, view, "");
    if (view->tab == TAB_HISTOGRAM) {
        spread_draw(area, view->shown->stream);
    } else {
        struct prose page = begin_page(area, view);

        info_describe(&page, view->shown);
        view->scroll = prose_end(&page);
    }
    return 0;
}

static void draw_streams(struct area rest, struct view *view, const struct rows *rows)
{
    const int gap = rest.height >= 34;
    const bool reading = view->opened || view->tab == TAB_INFO;
    const bool has_figures = !view->zoomed && (!reading || rest.height >= ROOM_FOR_FIGURES);
    const bool ousts_graph = view->tab == TAB_HISTOGRAM || view->tab == TAB_LOG;
    const bool has_graph = has_figures ? !ousts_graph || rest.height >= ROOM_FOR_GRAPH
                                       : !view->zoomed && view->tab == TAB_DROPS;

    take_top(&rest, gap);
    grid_draw(take_top(&rest, 1 + clamp((int)rows->count, 1, rest.height / 7)), &view->streams,
              rows, arrows_pick_streams(view), INPUT_STREAM);
    take_top(&rest, gap);
    verdict_draw(&rest, view->shown);
    take_top(&rest, gap);
    if (has_figures) {
        streams_draw_figures(take_top(&rest, streams_figures_height(&view->scene)),
                             view->shown->stream);
        take_top(&rest, gap);
    }

    const int graph_height =
        clamp(rest.height * 2 / 5, clamp(rest.height / 2, GRAPH_HEIGHT_MIN, GRAPH_HEIGHT_FAIR),
              GRAPH_HEIGHT_MAX);
    struct area graph = take_top(&rest, has_graph && rest.height >= 8 ? graph_height : 0);
    take_top(&rest, graph.height > 0 ? gap : 0);

    const uint64_t drop_ns = draw_tab(rest, view);
    if (graph.width >= WIDE && view->tab != TAB_HISTOGRAM)
        spread_draw(take_right(&graph, SPREAD_WIDTH), view->shown->stream);
    graph_draw(graph, &view->graph, view->shown, drop_ns != 0 ? drop_ns : view->cursor_ns);
}

/* A program that shows nothing has often said why. */
static void draw_silence(struct area rest, struct view *view)
{
    const struct listing log = listing_in_sight(view);
    const char *const *line = silence_explanation(view->status.silence);
    struct prose page = {.area = rest};

    prose_line(&page);
    prose_text(&page, NULL, ROLE_STRONG,
               *line != NULL ? *line++ : "No window is presenting frames.");
    for (; *line != NULL; line++)
        prose_text(&page, NULL, ROLE_PLAIN, *line);
    take_top(&rest, page.length + 1);
    if (log.rows.count > 0)
        draw_listing(rest, view, &log);
}

static void draw_message(struct area *rest, const struct view *view)
{
    const char *const notice = notice_latest() != view->read_notice ? notice_latest() : "";
    const char *const text = view->message != NULL ? view->message : notice;
    struct prose page = {.area = {.width = rest->width}};

    if (text[0] == '\0')
        return;
    prose_text(&page, NULL, ROLE_WARNING, text);
    page = (struct prose){.area = take_bottom(rest, clamp(page.length, 1, MESSAGE_ROWS_MAX))};
    prose_text(&page, NULL, ROLE_WARNING, text);
}

static void compose(struct view *view)
{
    struct area rest = terminal_begin();

    scene_take(&view->scene, view->model, view->status.usages,
               view->streams.picked ? view->streams.key : UINT64_MAX);

    const struct rows rows = streams_rows(&view->scene);
    const size_t selected = grid_select(&view->streams, &rows);
    const struct shown *const before = view->shown;
    view->shown = selected != GRID_NO_ROW ? &view->scene.streams[selected] : NULL;
    view->opened = view->opened && (before == NULL) == (view->shown == NULL);

    const struct area footer = take_bottom(&rest, 1);
    draw_title(take_top(&rest, 1), view);
    if (view->status.replaying)
        draw_progress(take_top(&rest, 1), view);
    draw_message(&rest, view);
    if (view->helping) {
        struct prose page = begin_page(rest, view);

        keys_add_help(&page, view);
        view->scroll = prose_end(&page);
    } else if (view->shown != NULL) {
        draw_streams(rest, view, &rows);
    } else {
        draw_silence(rest, view);
    }
    keys_draw_footer(footer, view);
}

void view_draw(struct view *view)
{
    const int scroll = view->scroll;
    const char *const message = view->message;

    compose(view);
    /* How far a page goes, and whether an open row is still there, is known only after that. */
    if (view->scroll != scroll || view->message != message)
        compose(view);
    view->held_up = !terminal_show();
}
