#include "probe/spans.h"

#include "ipc/clock.h"

#include <stdlib.h>

#define SPANS_AT_ONCE 64

/* The API layer and a frame's list each hold a span. The one that lets go last recycles it. */
struct span {
    struct span *next;
    bool resolved;
    bool listed;
    bool ends_frame;
    uint32_t part;
    uint64_t index;
    uint64_t presented_ns;
    struct span_result result;
};

static struct span *spares;

static void recycle_if_unused(struct span *span)
{
    if (span->resolved && !span->listed) {
        span->next = spares;
        spares = span;
    }
}

/* Enough at once that a frame with a few more than usual needs no allocation. They are never freed.
 */
static void make_spares(void)
{
    struct span *const block = calloc(SPANS_AT_ONCE, sizeof *block);

    for (size_t i = 1; block != NULL && i < SPANS_AT_ONCE; i++)
        block[i - 1].next = &block[i];
    spares = block;
}

struct span *span_open(struct span_list *frame, uint32_t part)
{
    if (spares == NULL)
        make_spares();

    struct span *const span = spares;
    if (span == NULL)
        return NULL;
    spares = span->next;
    span->next = NULL;
    span->resolved = false;
    span->listed = true;
    span->ends_frame = false;
    span->part = part;
    span_list_move(frame, &(struct span_list){span, span});
    return span;
}

void span_resolve(struct span *span, struct span_result result)
{
    span->result = result;
    span->resolved = true;
    recycle_if_unused(span);
}

void span_list_move(struct span_list *to, struct span_list *from)
{
    if (from->first == NULL)
        return;
    if (to->first == NULL)
        to->first = from->first;
    else
        to->last->next = from->first;
    to->last = from->last;
    *from = (struct span_list){0};
}

static void drop_first(struct span_list *list)
{
    struct span *const span = list->first;

    list->first = span->next;
    span->listed = false;
    recycle_if_unused(span);
}

void span_list_discard(struct span_list *list)
{
    while (list->first != NULL)
        drop_first(list);
}

void span_queue_add(struct span_queue *queue, struct span_list *frame, uint64_t index,
                    uint64_t now_ns)
{
    for (struct span *span = frame->first; span != NULL; span = span->next)
        span->presented_ns = now_ns;
    frame->last->ends_frame = true;
    frame->last->index = index;
    span_list_move(&queue->waiting, frame);
}

/* The part of a span that the GPU did not spend on the spans before it. */
static uint64_t own_time_ns(struct span_queue *queue, const struct span_result *result)
{
    if (result->length_ns == NS_UNKNOWN || result->tick_mask == 0)
        return result->length_ns;

    const uint64_t since_busy_ns =
        (result->end_ticks - queue->busy_until_ticks) & result->tick_mask;

    queue->busy_until_ticks = result->end_ticks;
    return min_u64(since_busy_ns, result->length_ns);
}

bool span_queue_next(struct span_queue *queue, uint64_t now_ns, struct span_outcome *outcome)
{
    const struct span *const span = queue->waiting.first;

    if (span == NULL || (!span->resolved && now_ns <= span->presented_ns + SPAN_PATIENCE_NS))
        return false;

    const struct span_result *const result = &span->result;
    const uint64_t own_ns = span->resolved ? own_time_ns(queue, result) : NS_UNKNOWN;

    if (queue->frame_ns != NS_UNKNOWN && !(span->resolved && result->nested))
        queue->frame_ns = own_ns != NS_UNKNOWN ? queue->frame_ns + own_ns : NS_UNKNOWN;
    *outcome = (struct span_outcome){
        .part = span->part,
        /* What ran beside earlier work adds nothing to the frame, but is part of the calls' cost.
         */
        .own_ns = own_ns != NS_UNKNOWN ? min_u64(own_ns + result->inside_ns, result->length_ns)
                                       : NS_UNKNOWN,
        .inside_ns = result->inside_ns,
        .ends_frame = span->ends_frame,
        .index = span->index,
        /* Work takes time: a driver that says 0 has measured nothing. */
        .frame_ns = queue->frame_ns != 0 ? queue->frame_ns : NS_UNKNOWN,
    };
    if (span->ends_frame)
        queue->frame_ns = 0;
    drop_first(&queue->waiting);
    return true;
}
