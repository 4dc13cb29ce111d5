#include "probe/boundary.h"

#include "probe/link.h"
#include "probe/lock.h"

#include <stdatomic.h>
#include <stdlib.h>

/* How long a process has to draw without a frame before a boundary is chosen for it. */
#define PATIENCE_NS NS_PER_S

/* The choice is made sooner if it offers this many. Their frames fit the outbox. */
#define NOTES_MAX 4096

#define OTHER_BOUNDARIES (BOUNDARY_BIT(WIRE_BOUNDARY_LIMIT) - 2 * BOUNDARY_BIT(WIRE_BOUNDARY_SWAP))

struct notebook {
    uint32_t link_serial;
    uint32_t count;
    uint32_t counts[WIRE_BOUNDARY_LIMIT];
    uint64_t last_ns[WIRE_BOUNDARY_LIMIT];
    struct device device;
    struct note {
        struct frame_end end;
        uint32_t draws;
    } notes[NOTES_MAX];
};

static _Atomic bool swapped;
static _Atomic uint32_t chosen; /* by `auto`; WIRE_BOUNDARY_AUTO until then */
static _Atomic uint64_t last_frame_ns;
static struct notebook *_Atomic notebook;

/* WIRE_BOUNDARY_AUTO while it is open. */
static enum wire_boundary in_force(void)
{
    const enum wire_boundary asked = link_frame_end();

    if (asked != WIRE_BOUNDARY_AUTO)
        return asked != WIRE_BOUNDARY_LIMIT ? asked : WIRE_BOUNDARY_AUTO;
    return swapped ? WIRE_BOUNDARY_SWAP : chosen;
}

uint32_t boundary_wanted(void)
{
    const enum wire_boundary asked = link_frame_end();

    if (asked == WIRE_BOUNDARY_LIMIT)
        return !swapped || link_serial() != 0 ? OTHER_BOUNDARIES : 0;
    if (asked == WIRE_BOUNDARY_AUTO)
        return swapped ? 0 : OTHER_BOUNDARIES;
    return BOUNDARY_BIT(asked) & OTHER_BOUNDARIES;
}

static struct lane_mark mark_of(const struct lane *lane, enum wire_boundary boundary)
{
    const struct lane_mark mark = lane->marks[boundary];

    return mark.presents == lane->presents && mark.draws <= lane->work.draws
               ? mark
               : (struct lane_mark){0};
}

/* A second flush in a row ends nothing. A marker is the program's own word. */
static bool follows_work(const struct lane *lane, enum wire_boundary boundary)
{
    const struct lane_mark mark = mark_of(lane, boundary);

    return boundary == WIRE_BOUNDARY_MARKER || lane->work.draws != mark.draws ||
           lane->work.others != mark.others;
}

bool boundary_ends_frame(const struct lane *lane, enum wire_boundary boundary)
{
    return in_force() == boundary && follows_work(lane, boundary);
}

static struct notebook *take_notebook(void)
{
    if (notebook == NULL)
        return NULL;
    probe_lock();

    struct notebook *const taken = notebook;
    notebook = NULL;
    probe_unlock();
    return taken;
}

/* Sends the frames that this kind has ended so far. They have no GPU time. */
static void catch_up(enum wire_boundary boundary)
{
    struct notebook *const taken = take_notebook();

    for (uint32_t i = 0; taken != NULL && taken->link_serial == link_serial() && i < taken->count;
         i++) {
        struct note *const note = &taken->notes[i];

        if (note->end.boundary == boundary) {
            struct lane lane = {.work.draws = note->draws};

            taken->device.unready = true;
            note->end.tentative = link_frame_end() == WIRE_BOUNDARY_AUTO;
            frames_end(&lane, &taken->device, &note->end);
        }
    }
    free(taken);
}

void boundary_present(struct lane *lane, struct surface_key surface, const struct device *device,
                      uint64_t begin_ns, uint64_t end_ns)
{
    const enum wire_boundary asked = link_frame_end();

    if (!swapped) {
        swapped = true;
        frames_withdraw();
    }
    if (asked > WIRE_BOUNDARY_SWAP && asked != WIRE_BOUNDARY_LIMIT)
        return;
    if (asked != WIRE_BOUNDARY_LIMIT && notebook != NULL)
        free(take_notebook());
    frames_end(lane, device,
               &(struct frame_end){surface, WIRE_BOUNDARY_SWAP, false, begin_ns, end_ns});
}

/* The best kind that has come more than once, and lately: one glFinish after loading is none. */
static enum wire_boundary best_in(const struct notebook *book, uint64_t now_ns)
{
    const uint64_t first_ns = book->notes[0].end.end_ns;

    if (book->counts[WIRE_BOUNDARY_MARKER] > 1)
        return WIRE_BOUNDARY_MARKER;
    if (book->count < NOTES_MAX && now_ns < first_ns + PATIENCE_NS)
        return WIRE_BOUNDARY_AUTO;
    for (enum wire_boundary kind = WIRE_BOUNDARY_FINISH; kind > WIRE_BOUNDARY_SWAP; kind--)
        if (book->counts[kind] > 1 && 2 * book->last_ns[kind] >= first_ns + now_ns)
            return kind;
    return WIRE_BOUNDARY_AUTO;
}

/* Returns the kind that `auto` would choose now. */
static enum wire_boundary take_note(const struct note *note, const struct device *device)
{
    enum wire_boundary best = WIRE_BOUNDARY_AUTO;

    probe_lock();
    if (notebook != NULL && notebook->link_serial != link_serial()) {
        free(notebook);
        notebook = NULL;
    }

    struct notebook *const book = notebook != NULL ? notebook : calloc(1, sizeof *book);
    if (book != NULL && book->count < NOTES_MAX) {
        book->link_serial = link_serial();
        book->device = *device;
        book->notes[book->count++] = *note;
        book->counts[note->end.boundary]++;
        book->last_ns[note->end.boundary] = note->end.end_ns;
    }
    if (book != NULL)
        best = best_in(book, note->end.end_ns);
    notebook = book;
    /* No frame is being sent, and it is sending that finds the monitor's settings. */
    link_send_when_due(note->end.end_ns);
    probe_unlock();
    return best;
}

void boundary_offer(struct lane *lane, enum wire_boundary boundary, const struct device *device,
                    uint64_t begin_ns, uint64_t end_ns)
{
    if (link_serial() == 0 || !follows_work(lane, boundary))
        return;

    const enum wire_boundary current = in_force();
    const bool automatic = link_frame_end() == WIRE_BOUNDARY_AUTO;
    const struct lane_mark mark = mark_of(lane, boundary);
    const struct note note = {
        {lane->bound.handle != 0 ? lane->bound : (struct surface_key){lane, 1}, boundary, automatic,
         begin_ns, end_ns},
        lane->work.draws - mark.draws,
    };

    lane->marks[boundary] = (struct lane_mark){lane->presents, lane->work.draws, lane->work.others};
    if (boundary == current) {
        if (!automatic)
            catch_up(boundary);
        lane->work.unmeasured |= mark.draws != 0 || mark.others != 0;
        lane->work.draws = note.draws;
        last_frame_ns = end_ns;
        frames_end(lane, device, &note.end);
        return;
    }

    /* A choice is made again if the program leaves that kind off, or starts to give markers. */
    if (current != WIRE_BOUNDARY_AUTO && boundary != WIRE_BOUNDARY_MARKER &&
        end_ns < last_frame_ns + PATIENCE_NS)
        return;

    const enum wire_boundary best = take_note(&note, device);
    if (best != WIRE_BOUNDARY_AUTO && link_frame_end() == WIRE_BOUNDARY_AUTO && !swapped) {
        if (atomic_exchange(&chosen, best) != best)
            frames_withdraw();
        last_frame_ns = end_ns;
        catch_up(best);
    }
}

/* A short program can end before it has heard which kind the monitor wants. */
__attribute__((destructor)) static void on_exit_of_process(void)
{
    if (notebook == NULL || !link_is_own() || !probe_lock_briefly())
        return;
    link_send();
    probe_unlock();
    if (link_frame_end() != WIRE_BOUNDARY_AUTO)
        catch_up(in_force());
}
