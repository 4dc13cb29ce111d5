#include "probe/spans.h"

#include "ipc/clock.h"
#include "probe/link.h"

#include <stdlib.h>

/* The API layer and a frame's list each hold a span. The one that lets go last recycles it. */
struct span {
    struct span *next;
    bool resolved;
    bool listed;
    bool is_draw;
    bool ends_frame;
    uint64_t index;
    uint64_t presented_ns;
    struct span_result result;
    struct wire_cost draw;
};

static struct span *spares;

static void recycle_if_unused(struct span *span)
{
    if (span->resolved && !span->listed) {
        span->next = spares;
        spares = span;
    }
}

struct span *span_open(struct span_list *frame, const struct wire_cost *draw)
{
    struct span *const span = spares != NULL ? spares : calloc(1, sizeof *span);

    if (span == NULL)
        return NULL;
    spares = span->next;
    span->next = NULL;
    span->resolved = false;
    span->listed = true;
    span->ends_frame = false;
    span->is_draw = draw != NULL;
    if (draw != NULL)
        span->draw = *draw;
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

/* What ran beside earlier work adds nothing to the frame, but is part of the draw's cost. */
static uint64_t draw_time_ns(const struct span_result *result, uint64_t own_ns)
{
    return min_u64(own_ns + result->inside_ns, result->length_ns);
}

static void report_frame(struct span_queue *queue, uint32_t stream, uint64_t index)
{
    /* Work takes time: a driver that says 0 has measured nothing. */
    const struct wire_gpu gpu = {
        .header = WIRE_HEADER(WIRE_GPU, gpu, stream),
        .index = index,
        .gpu_ns = queue->frame_ns != 0 ? queue->frame_ns : NS_UNKNOWN,
    };

    link_put(&gpu.header);
    queue->frame_ns = 0;
}

void span_queue_report(struct span_queue *queue, uint32_t stream, uint64_t now_ns)
{
    struct span *span;

    while ((span = queue->waiting.first) != NULL &&
           (span->resolved || now_ns > span->presented_ns + SPAN_PATIENCE_NS)) {
        const uint64_t own_ns = span->resolved ? own_time_ns(queue, &span->result) : NS_UNKNOWN;

        if (own_ns == NS_UNKNOWN)
            queue->frame_ns = NS_UNKNOWN;
        else if (queue->frame_ns != NS_UNKNOWN)
            queue->frame_ns += own_ns;
        if (span->is_draw && own_ns != NS_UNKNOWN && own_ns != 0) {
            span->draw.header = WIRE_HEADER(WIRE_COST, cost, stream);
            span->draw.gpu_ns = draw_time_ns(&span->result, own_ns);
            link_put(&span->draw.header);
        }
        if (span->ends_frame)
            report_frame(queue, stream, span->index);
        drop_first(&queue->waiting);
    }
}
