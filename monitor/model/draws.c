#include "monitor/model/draws.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* One round can miss a call that moved in the frame; two in a row mean that it is gone. */
#define ROUNDS_KEPT 2

static int compare_keys(const struct draw *a, const struct draw *b)
{
    return (a->latest.key > b->latest.key) - (a->latest.key < b->latest.key);
}

// NOLINTNEXTLINE: libbsd's code
RB_GENERATE_INTERNAL(draw_tree, draw, node, compare_keys, __attribute__((unused)) static)

static int compare_times(const void *a, const void *b)
{
    const uint64_t left = *(const uint64_t *)a;
    const uint64_t right = *(const uint64_t *)b;

    return (left > right) - (left < right);
}

/* Of two middle samples the lower is taken: interference only ever adds time. */
static uint64_t median_ns(const struct draw *draw)
{
    const size_t count =
        draw->samples < DRAW_RECENT_SAMPLES ? (size_t)draw->samples : DRAW_RECENT_SAMPLES;
    uint64_t sorted[DRAW_RECENT_SAMPLES];

    memcpy(sorted, draw->recent_ns, sizeof sorted);
    qsort(sorted, count, sizeof sorted[0], compare_times);
    return sorted[(count - 1) / 2];
}

void draws_add(struct draws *draws, const struct wire_draw *sample)
{
    struct draw wanted = {.latest.key = sample->key};
    struct draw *draw = RB_FIND(draw_tree, &draws->tree, &wanted);

    draws->round = sample->round;
    if (draw == NULL) {
        if (draws->count == DRAWS_MAX || (draw = malloc(sizeof *draw)) == NULL)
            return;
        *draw = wanted;
        RB_INSERT(draw_tree, &draws->tree, draw);
        draws->count++;
    }
    draw->latest = *sample;
    draw->recent_ns[draw->samples++ % DRAW_RECENT_SAMPLES] = sample->gpu_ns;
    draw->typical_ns = median_ns(draw);
} // NOLINT(clang-analyzer-unix.Malloc): the tree holds it

static void forget(struct draws *draws, struct draw *draw)
{
    RB_REMOVE(draw_tree, &draws->tree, draw);
    draws->count--;
    free(draw);
}

static void rank(struct draws *draws, const struct draw *draw)
{
    size_t place = draws->ranked_count;

    if (draws->ranked_count < DRAWS_RANKED)
        draws->ranked_count++;
    for (; place > 0 && draws->ranked[place - 1]->typical_ns < draw->typical_ns; place--)
        if (place < DRAWS_RANKED)
            draws->ranked[place] = draws->ranked[place - 1];
    if (place < DRAWS_RANKED)
        draws->ranked[place] = draw;
}

void draws_rank(struct draws *draws)
{
    struct draw *draw;
    struct draw *next;

    draws->ranked_count = 0;
    RB_FOREACH_SAFE (draw, draw_tree, &draws->tree, next) {
        if (draws->round - draw->latest.round > ROUNDS_KEPT)
            forget(draws, draw);
        else
            rank(draws, draw);
    }
}

void draws_clear(struct draws *draws)
{
    while (!RB_EMPTY(&draws->tree))
        forget(draws, RB_ROOT(&draws->tree)); // NOLINT(clang-analyzer-unix.Malloc): a new root
    draws->ranked_count = 0;
}

const char *draw_pass(const struct draw *draw, char text[WIRE_NAME_SIZE])
{
    if (draw->latest.group[0] != '\0')
        memcpy(text, draw->latest.group, WIRE_NAME_SIZE);
    else if (draw->latest.framebuffer != 0)
        snprintf(text, WIRE_NAME_SIZE, "framebuffer %u", draw->latest.framebuffer);
    else
        snprintf(text, WIRE_NAME_SIZE, "window");
    return text;
}
