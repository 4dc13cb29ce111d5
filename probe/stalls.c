#include "probe/stalls.h"

#include "probe/link.h"

#include <string.h>

/* No display is fast enough for a shorter frame to be dropped. */
#define SLOW_FRAME_NS (2 * NS_PER_MS)

void stall_add(struct stalls *stalls, enum wire_stall_kind kind, const char *name, uint64_t ns)
{
    struct stall_kind *const tally = &stalls->kinds[kind];
    struct stall_function *place = tally->functions;

    /* A further function takes the place of the one that has taken least, if it took longer. */
    for (size_t i = 1; i < STALL_FUNCTIONS && place->name != name; i++)
        if (tally->functions[i].name == name || tally->functions[i].ns < place->ns)
            place = &tally->functions[i];
    if (place->name == name)
        place->ns += ns;
    else if (ns > place->ns)
        *place = (struct stall_function){name, ns};
    tally->total_ns += ns;
    tally->calls++;
    stalls->any = true;
}

static void mark(struct stalls *stalls, uint64_t now_ns)
{
    stalls->marked_ns = now_ns;
    stalls->marked_cpu_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID);
}

/* Reading that time is a system call, which a quick frame is spared. */
void stalls_before_present(struct stalls *stalls, uint64_t now_ns)
{
    const uint64_t before_ns = stalls->marked_cpu_ns;

    stalls->busy_ns = 0;
    if (now_ns < stalls->marked_ns + SLOW_FRAME_NS)
        return;
    mark(stalls, now_ns);
    if (before_ns != 0 && stalls->marked_cpu_ns >= before_ns)
        stalls->busy_ns = max_u64(stalls->marked_cpu_ns - before_ns, 1);
}

/* A driver may spin or render in the present, which is no work of the next frame's. */
void stalls_after_present(struct stalls *stalls, uint64_t begin_ns, uint64_t end_ns)
{
    if (end_ns > begin_ns + SLOW_FRAME_NS / 2)
        mark(stalls, end_ns);
}

const struct stall_function *stall_longest(const struct stall_kind *tally)
{
    const struct stall_function *longest = tally->functions;

    for (size_t i = 1; i < STALL_FUNCTIONS; i++)
        if (tally->functions[i].ns > longest->ns)
            longest = &tally->functions[i];
    return longest;
}

static void send_kind(const struct stall_kind *tally, enum wire_stall_kind kind,
                      const struct wire_frame *frame)
{
    const struct stall_function *const longest = stall_longest(tally);

    /* The coarse clock can overshoot. */
    const uint64_t cpu_ns = frame->interval_ns - frame->present_ns;
    struct wire_stall stall = {
        .header = WIRE_HEADER(WIRE_STALL, stall, frame->header.stream),
        .index = frame->index,
        .total_ns = min_u64(tally->total_ns, cpu_ns),
        .call_ns = min_u64(longest->ns, cpu_ns),
        .kind = kind,
    };
    wire_set_text(stall.call, sizeof stall.call, longest->name, SIZE_MAX);
    link_put(&stall.header);
}

void stalls_send(struct stalls *stalls, const struct wire_frame *frame)
{
    stalls->quick = frame->interval_ns < SLOW_FRAME_NS;
    if (!stalls->any)
        return;
    for (enum wire_stall_kind kind = 0; kind < WIRE_STALL_LIMIT; kind++)
        if (frame->interval_ns != NS_UNKNOWN && frame->interval_ns >= SLOW_FRAME_NS &&
            stalls->kinds[kind].total_ns > frame->interval_ns / 32)
            send_kind(&stalls->kinds[kind], kind, frame);
    memset(stalls->kinds, 0, sizeof stalls->kinds);
    stalls->any = false;
}
