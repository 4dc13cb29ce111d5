#include "probe/vulkan/busy.h"

#include "ipc/clock.h"

/* Far less than the narrowest counter, of 36 bits, takes to come round again. */
#define MEMORY_NS (5 * NS_PER_S)

/* How far `ticks` is after `origin`, or before it if negative. */
static int64_t distance(uint64_t origin, uint64_t ticks, uint64_t mask)
{
    const uint64_t ahead = (ticks - origin) & mask;

    return ahead <= mask / 2 ? (int64_t)ahead : -(int64_t)(mask - ahead) - 1;
}

uint64_t busy_add(struct busy *busy, struct stretch added, uint64_t tick_mask)
{
    int64_t first = 0;
    int64_t last = (int64_t)added.length_ticks;
    uint64_t covered = 0;

    /* The stretches that it overlaps become one with it. */
    for (struct stretch *old = busy->stretches; old < busy->stretches + BUSY_STRETCHES; old++) {
        const int64_t start = distance(added.start_ticks, old->start_ticks, tick_mask);

        if (start >= (int64_t)added.length_ticks || start <= -(int64_t)old->length_ticks ||
            old->length_ticks == 0 || added.added_ns > old->added_ns + MEMORY_NS)
            continue;

        const int64_t end = start + (int64_t)old->length_ticks;
        first = start < first ? start : first;
        last = end > last ? end : last;
        covered += old->length_ticks;
        old->length_ticks = 0;
    }

    /* One that never ends has to stay short of the counter's range. */
    const uint64_t length = (uint64_t)(last - first);
    added.length_ticks = min_u64(length, tick_mask / 4);
    added.start_ticks += (uint64_t)last - added.length_ticks;
    busy->stretches[busy->oldest++ % BUSY_STRETCHES] = added;
    return length - covered;
}
