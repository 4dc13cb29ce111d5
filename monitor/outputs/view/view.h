/* The terminal view: lays out a sample, and follows the user's keys. */
#pragma once

#include "monitor/outputs/view/graph.h"
#include "monitor/outputs/view/grid.h"
#include "monitor/program.h"
#include "monitor/silence.h"

/* The first three are in the order of enum wire_subject. */
enum tab {
    TAB_DRAWS,
    TAB_SHADERS,
    TAB_PASSES,
    TAB_DROPS,
    TAB_HISTOGRAM,
    TAB_LOG,
    TAB_INFO,
    TAB_COUNT,
};

enum prompt {
    PROMPT_NONE,
    PROMPT_FILTER,
    PROMPT_TIME,
};

/* What the view shows beside the figures. Its owner keeps this current. */
struct view_status {
    double rate;      /* samples a second, or the speed of a replay */
    const char *path; /* of the file that is being written or replayed, or NULL */
    bool record_failed;
    enum silence silence;
    const struct program *program; /* or NULL */
    const struct usages *usages;   /* or NULL */
    bool replaying;
    uint64_t length_ns; /* of the replay */
};

struct view {
    struct view_status status;
    const struct model *model;
    bool has_keys; /* standard input is the terminal, and not the program's */
    bool held_up;  /* the last picture could not be sent: draw again when the terminal is ready */
    struct scene scene;
    const struct shown *shown; /* the selected stream, or NULL */

    struct grid streams;
    struct graph graph;
    struct grid tables[TAB_COUNT];
    enum tab tab;
    bool in_tab; /* the arrows are for the tab, though there are streams to pick from */
    bool opened; /* the selected row's details take the place of the table */
    bool zoomed; /* the tab takes the place of the figures and the graph */
    bool helping;
    int scroll; /* of the page in sight */
    int page_height;

    bool paused;
    uint64_t cursor_ns; /* in the graph, while paused; or 0 */
    uint64_t seek_ns;   /* since the first frame; see VIEW_SEEK */

    enum prompt prompt;
    char typed[GRID_FILTER_SIZE];
    const char *message; /* the answer to the last key, or NULL */
    const char *read_notice;
};

/* What a key asks of the view's owner. */
enum view_request {
    VIEW_IDLE, /* no key was waiting */
    VIEW_REDRAW,
    VIEW_QUIT,
    VIEW_FASTER,
    VIEW_SLOWER,
    /* Live only. */
    VIEW_RESET,
    VIEW_RECORD,
    /* In a replay only. */
    VIEW_SEEK,
    VIEW_NEXT_DROP,
    VIEW_PREVIOUS_DROP,
};

#define NO_LATER_DROP "No frame was dropped after this."
#define NO_EARLIER_DROP "No frame was dropped before this."

bool view_is_possible(void);

/* Takes over the terminal. `view` is all zeroes but for `status`. Notices wait for view_close(). */
bool view_open(struct view *view, const struct model *model);
void view_close(struct view *view);

/* Shows the model's latest sample. */
void view_draw(struct view *view);

/* Acts on the next key that is waiting. Draw after each. */
enum view_request view_read_key(struct view *view);

/* The next of some rates above (1) or below (-1) this one, or else the same. */
double view_next_rate(double rate, int direction, double highest);
