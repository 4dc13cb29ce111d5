/* The union of the stretches in which a device's queues were at work. */
#include "probe/vulkan/busy.h"

#include "ipc/clock.h"
#include "tests/support/test.h"

#include <stdbool.h>

#define TICKS 4000
#define NARROW_MASK ((UINT64_C(1) << 36) - 1)

/* Odd cases lie across the wrap of a narrow counter. */
TEST_EACH(each_tick_is_counted_once_in_any_order, 40)
{
    const uint64_t mask = index % 2 != 0 ? NARROW_MASK : UINT64_MAX;
    const uint64_t origin = index % 2 != 0 ? NARROW_MASK - TICKS / 2 : 1000;
    bool counted[TICKS] = {0};
    struct busy busy = {0};
    uint64_t seed = index;

    for (int i = 0; i < BUSY_STRETCHES; i++) {
        const uint64_t length = random_below(&seed, 200);
        const uint64_t start = random_below(&seed, TICKS - length);
        uint64_t fresh = 0;

        for (uint64_t tick = start; tick < start + length; tick++) {
            fresh += !counted[tick];
            counted[tick] = true;
        }
        ck_assert_uint_eq(
            busy_add(&busy, (struct stretch){(origin + start) & mask, length, 0}, mask), fresh);
    }
}

TEST(the_same_ticks_a_wrap_later_are_new)
{
    struct busy busy = {0};

    busy_add(&busy, (struct stretch){500, 100, 0}, NARROW_MASK);
    ck_assert_uint_eq(busy_add(&busy, (struct stretch){500, 100, 68 * NS_PER_S}, NARROW_MASK), 100);
}

/* With asynchronous compute, a GPU that is always behind has no gap between any two batches. */
TEST(work_that_overlaps_for_longer_than_the_counter_lasts_is_counted_once)
{
    const uint64_t step = 10 * NS_PER_MS;
    struct busy busy = {0};

    busy_add(&busy, (struct stretch){0, 2 * step, 0}, NARROW_MASK);
    for (uint64_t ns = step; ns < 200 * NS_PER_S; ns += step)
        if (busy_add(&busy, (struct stretch){ns & NARROW_MASK, 2 * step, ns}, NARROW_MASK) != step)
            ck_abort_msg("wrong after %f s", (double)ns / 1e9);
}
