#include "monitor/model/match.h"

#include "monitor/memory.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

/* A shader can be known by the heaviest of its draws, if that is among so many. */
#define DRAWS_SEARCHED 256

enum trait {
    KEY = 1 << 0,
    SHADER = 1 << 1,
    LABEL = 1 << 2,
    PASS = 1 << 3,
    CALL = 1 << 4,
    COUNT = 1 << 5,
    SITE = 1 << 6,
    OF_DRAW = 1 << 7, /* the traits are not the shader's own, but its draw's */
};

/*
 * What two rows have to share, tried in order on those that are left. A key changes when a shader
 * is edited or a mesh grows, and a site when lines are added above it.
 */
static const unsigned attempts[WIRE_SUBJECT_LIMIT][6] = {
    [WIRE_OF_DRAW] = {KEY, LABEL | PASS | CALL | COUNT | SITE, LABEL | PASS | CALL | COUNT,
                      SHADER | LABEL | PASS | CALL | SITE, SHADER | LABEL | PASS | CALL},
    [WIRE_OF_SHADER] = {KEY, LABEL, OF_DRAW | LABEL | PASS | CALL | COUNT},
    [WIRE_OF_PASS] = {KEY, PASS},
};

struct candidate {
    uint64_t signature; /* 0 if it has nothing to be known by */
    const struct ranked *row;
};

struct side {
    const struct ranking *draws;
    struct candidate *left;
    size_t count;
};

static const struct cost *heaviest_draw(const struct ranking *draws, uint64_t shader)
{
    for (size_t i = 0; i < draws->count && i < DRAWS_SEARCHED; i++)
        if (draws->rows[i]->latest.shader == shader)
            return &draws->rows[i]->latest;
    return NULL;
}

static uint64_t signature_of(const struct side *side, const struct cost *cost, unsigned traits)
{
    if (traits == KEY)
        return cost->key;
    if ((traits & OF_DRAW) != 0)
        cost = heaviest_draw(side->draws, cost->key);
    if (cost == NULL || (traits == LABEL && cost->label[0] == '\0'))
        return 0;

    const char *const texts[] = {traits & LABEL ? cost->label : "", traits & PASS ? cost->pass : "",
                                 traits & CALL ? cost->call : "", traits & SITE ? cost->site : ""};
    uint64_t hash = (traits & SHADER ? cost->shader : 0) + (traits & COUNT ? cost->count : 0);
    for (size_t i = 0; i < sizeof texts / sizeof texts[0]; i++)
        hash = XXH3_64bits_withSeed(texts[i], strlen(texts[i]), hash);
    return hash;
}

static int descending(double a, double b)
{
    return (a < b) - (a > b);
}

/* Among rows that look alike, the heaviest of one run goes with the heaviest of the other. */
static int by_signature(const void *a, const void *b)
{
    const struct candidate *const left = a;
    const struct candidate *const right = b;

    if (left->signature != right->signature)
        return left->signature < right->signature ? -1 : 1;
    return descending((double)left->row->typical_ns, (double)right->row->typical_ns);
}

/* Also takes out those that have found their match. */
static void sign(struct side *side, unsigned traits)
{
    size_t kept = 0;

    for (size_t i = 0; i < side->count; i++) {
        const struct ranked *const row = side->left[i].row;

        if (row != NULL)
            side->left[kept++] = (struct candidate){signature_of(side, &row->latest, traits), row};
    }
    side->count = kept;
    qsort(side->left, kept, sizeof side->left[0], by_signature);
}

static struct match *pair_up(struct side *before, struct side *after, struct match *next)
{
    struct candidate *a = before->left;
    struct candidate *b = after->left;

    while (a < before->left + before->count && b < after->left + after->count) {
        if (a->signature < b->signature || a->signature == 0) {
            a++;
        } else if (b->signature < a->signature) {
            b++;
        } else {
            *next++ = (struct match){a->row, b->row};
            a++->row = NULL;
            b++->row = NULL;
        }
    }
    return next;
}

static struct side side_of(const struct rankings *rankings, enum wire_subject subject)
{
    const struct ranking *const ranking = &rankings->of[subject];
    const struct side side = {&rankings->of[WIRE_OF_DRAW],
                              memory_new((ranking->count + 1) * sizeof *side.left), ranking->count};

    for (size_t i = 0; i < side.count; i++)
        side.left[i].row = ranking->rows[i];
    return side;
}

static double difference_ns(const struct match *match)
{
    return fabs((match->after != NULL ? (double)match->after->typical_ns : 0) -
                (match->before != NULL ? (double)match->before->typical_ns : 0));
}

static int by_difference(const void *a, const void *b)
{
    return descending(difference_ns(a), difference_ns(b));
}

struct match *match_rankings(const struct rankings *before, const struct rankings *after,
                             enum wire_subject subject, size_t *count)
{
    struct side sides[] = {side_of(before, subject), side_of(after, subject)};
    struct match *const matches =
        memory_new((sides[0].count + sides[1].count + 1) * sizeof *matches);
    struct match *next = matches;

    for (const unsigned *traits = attempts[subject]; *traits != 0; traits++) {
        sign(&sides[0], *traits);
        sign(&sides[1], *traits);
        next = pair_up(&sides[0], &sides[1], next);
    }
    for (size_t side = 0; side < 2; side++) {
        for (size_t i = 0; i < sides[side].count; i++) {
            const struct ranked *const row = sides[side].left[i].row;

            if (row != NULL)
                *next++ = side == 0 ? (struct match){row, NULL} : (struct match){NULL, row};
        }
        free(sides[side].left);
    }
    *count = (size_t)(next - matches);
    qsort(matches, *count, sizeof *matches, by_difference);
    return matches;
}
