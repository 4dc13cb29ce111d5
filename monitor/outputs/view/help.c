/* The keys as the user is told of them: in the footer, and under `?`. */
#include "monitor/outputs/view/keys.h"

/* A key is offered when all of its conditions hold. */
enum {
    LIVE = 1 << 0,
    REPLAY = 1 << 1,
    RUNNING = 1 << 2,
    PAUSED = 1 << 3,
    READING = 1 << 4, /* the help, or a row's details */
    BROWSING = 1 << 5,
    STREAM = 1 << 6,
    STREAMS = 1 << 7,
    TABLE = 1 << 8,
    FILTERED = 1 << 9,
    RECORDING = 1 << 10,
    NOT_RECORDING = 1 << 11,
    PAGE = 1 << 12, /* one of those, or a tab that scrolls like them */
    OPENED = 1 << 13,
    MOVING = STREAM | BROWSING,
};

static unsigned conditions(const struct view *view)
{
    const bool reading = view->helping || view->opened;
    const enum tab tab = tab_in_sight(view);
    const bool table = !reading && tab_is_table(tab) && view->tables[tab].count > 0;

    return (view->status.replaying ? REPLAY : LIVE) | (view->paused ? PAUSED : RUNNING) |
           (reading ? READING : BROWSING) | (view->scene.count > 0 ? STREAM : 0) |
           (view->scene.count > 1 ? STREAMS : 0) | (table ? TABLE : 0) |
           (reading || tab == TAB_INFO ? PAGE : 0) | (view->opened && !view->helping ? OPENED : 0) |
           (!reading && view->tables[tab].filter[0] != '\0' ? FILTERED : 0) |
           (view->status.path != NULL && !view->status.record_failed ? RECORDING : NOT_RECORDING);
}

static void draw_prompt(struct area line, const struct view *view)
{
    terminal_write(&line, ROLE_ACCENT,
                   view->prompt == PROMPT_FILTER ? " Filter: " : " Go to (90, 90s or 1:30): ");
    terminal_write(&line, ROLE_STRONG, view->typed);
    terminal_write(&line, ROLE_INVERSE, " ");
    terminal_write_right(&line, ROLE_PLAIN, "Enter done  Esc cancel ");
}

void keys_draw_footer(struct area line, const struct view *view)
{
    const struct glyphs *const glyphs = terminal_glyphs();
    const struct {
        const char *name;
        const char *label;
        int key;
        unsigned when;
    } keys[] = {
        {"q", "quit", 'q', 0},
        {"?", "help", '?', BROWSING},
        {"Esc", "back", INPUT_ESCAPE, READING},
        {glyphs->up_down, "scroll", INPUT_DOWN, PAGE},
        {"z", "zoom", 'z', OPENED},
        {"Esc", "unfilter", INPUT_ESCAPE, FILTERED},
        {"Space", "resume", ' ', PAUSED},
        {"Space", "pause", ' ', RUNNING | REPLAY},
        {glyphs->left_right, "step", INPUT_LEFT, MOVING | PAUSED},
        {glyphs->left_right, "seek", INPUT_RIGHT, MOVING | RUNNING | REPLAY},
        {"p", "previous drop", 'p', MOVING | PAUSED | LIVE},
        {"n", "next drop", 'n', MOVING | PAUSED | LIVE},
        {"n", "next drop", 'n', MOVING | REPLAY},
        {"+-", "speed", '+', BROWSING | REPLAY},
        {"w", "window", 'w', BROWSING | STREAMS},
        {"Tab", "tabs", '\t', MOVING},
        {"Enter", "open", '\n', TABLE},
        {"Space", "pause", ' ', RUNNING | LIVE | STREAM},
        {"r", "record", 'r', LIVE | NOT_RECORDING},
        {"r", "stop", 'r', LIVE | RECORDING},
        {"s", "sort", 's', TABLE},
        {"/", "filter", '/', TABLE},
        {"z", "zoom", 'z', MOVING},
        {"+-", "rate", '+', BROWSING | LIVE},
        {"c", "reset", 'c', MOVING | LIVE},
        {"g", "go to", 'g', BROWSING | REPLAY},
        {"[]", "scale", ']', MOVING},
    };
    const unsigned holding = conditions(view);

    if (!view->has_keys) {
        terminal_write(&line, ROLE_PLAIN, " Ctrl-C quit  (no keys: the input is not a terminal)");
        return;
    }
    if (view->prompt != PROMPT_NONE) {
        draw_prompt(line, view);
        return;
    }
    for (size_t i = 0; i < sizeof keys / sizeof keys[0]; i++) {
        const int width = terminal_width(keys[i].name) + terminal_width(keys[i].label) + 2;

        if ((keys[i].when & ~holding) != 0 || (i > 0 && width > line.width))
            continue;

        struct area button = take_left(&line, width + 1);
        terminal_target(button, keys[i].key, 0);
        terminal_put(&button, ROLE_STRONG, " %s", keys[i].name);
        terminal_put(&button, ROLE_ACCENT, " %s", keys[i].label);
    }
}

void keys_add_help(struct prose *page, const struct view *view)
{
    static const struct {
        const char *keys;
        const char *text;
        unsigned when;
    } lines[] = {
        {"Tab  1-7", "The next tab, or one by its place. Shift-Tab goes back", 0},
        {"Up Down  j k", "Pick a row, or scroll; also PgUp, PgDn, Home and End", 0},
        {"Enter  Esc", "Open the row: details, history, shader source. Go back", 0},
        {"s  S", "Sort by the next column. Reverse the order", 0},
        {"/", "Show only the rows that contain some text", 0},
        {"z", "Give the tab the whole screen, or take it back", 0},
        {"w", "Pick the next window; so do the arrows, outside the tabs", 0},
        {"Space", "Pause the screen. Measuring and recording go on", LIVE},
        {"Space", "Pause or play", REPLAY},
        {"Left Right", "Step through the graph; < and > go a screen at a time", LIVE},
        {"Left Right", "Seek by 5 s, or step while paused; < and > go a minute", REPLAY},
        {"g", "Go to a time; so does a click on the bar at the top", REPLAY},
        {"p  n", "Jump to the previous or the next dropped frame", 0},
        {"[  ]", "Show less time in the graph, or more", 0},
        {"+  -", "Update more often, or less. Every frame counts at any rate", LIVE},
        {"+  -", "Play faster, or slower", REPLAY},
        {"c", "Reset the statistics. A recording is not affected", LIVE},
        {"r", "Start recording to a new file in this folder, or stop", LIVE},
        {"q", "Quit, and leave the program running. Ctrl-C interrupts it", LIVE},
        {"q", "Quit", REPLAY},
        {"Mouse", "Click a tab, row, heading, key or the graph; the wheel scrolls", 0},
    };
    static const char *const terms[][2] = {
        {"budget", "The time that a frame has: one refresh of the display"},
        {"dropped", "Frames that overran the budget, other than by vsync's jitter"},
        {"limited by", "What sets the pace: CPU, GPU, vsync, a frame cap or presenting"},
        {"missed", "Refreshes that showed no new frame"},
        {"p99 ms", "99% of frames took no longer than this"},
        {"1% low", "The FPS of the slowest 1% of frames"},
        {"CPU", "A frame's time before the present call, waits included"},
        {"GPU", "The time that the GPU worked on a frame"},
        {"share", "Of the frame's GPU time. Rows are timed alone, and need not add up"},
        {"-  ~", "Unknown. Partly an estimate"},
    };
    const unsigned holding = conditions(view);

    prose_heading(page, "Keys");
    for (size_t i = 0; i < sizeof lines / sizeof lines[0]; i++)
        if ((lines[i].when & ~holding) == 0)
            prose_text(page, lines[i].keys, ROLE_PLAIN, lines[i].text);
    prose_heading(page, "Words (rendertop(5) has the definitions)");
    for (size_t i = 0; i < sizeof terms / sizeof terms[0]; i++)
        prose_text(page, terms[i][0], ROLE_PLAIN, terms[i][1]);
}
