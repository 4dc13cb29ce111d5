/*
 * Finds the heavy calls of a frame with few measurements. The frame is kept divided into segments
 * of consecutive calls. Heavy segments are split until they are single calls, light neighbours are
 * merged, and each is measured again once a round. A segment is known by the key of its first call,
 * so it stays in place when calls come and go before it.
 */
#pragma once

#include "probe/call.h"

#include <stdbool.h>

#define SEGMENTS_MAX 384

/* A segment that is in no census so many times in a row is dropped at the next. */
#define ABSENCES_MAX 6

struct segment {
    uint64_t anchor; /* the key of its first call */
    uint64_t cost_ns;
    uint64_t recent_ns[3];
    uint32_t id;
    uint32_t first; /* in the latest census */
    uint32_t length;
    uint8_t samples; /* up to 3; with none, the cost is a guess */
    uint8_t absences;
    uint8_t confirmations; /* measurements that are still wanted of a rise in its cost */
    bool mixed;            /* its calls have more than one shader */
    bool due;              /* it has had no turn in this round */
    bool doubtful;         /* it is worth measuring again at once */
    bool asked;            /* a measurement is under way */
};

/* All zeroes is the starting state. */
struct search {
    /* Those in the latest census come first, in its order. The rest may come back. */
    struct segment segments[SEGMENTS_MAX];
    uint32_t present;
    uint32_t count;
    uint32_t ids;
    uint64_t heavy_ns;   /* a range that costs more has to be split */
    uint64_t listed_ns;  /* a call that costs less is of no interest */
    uint64_t leading_ns; /* nor is it one of the few heaviest */
};

/* Finds the segments in a new census. `scratch` has room for SEGMENTS_MAX. */
void search_relocate(struct search *search, const struct census *census, struct segment *scratch);

/*
 * Chooses up to `most` segments that can be measured with `cuts` timestamps, writes their ids, and
 * returns how many. With `routine`, those that are due come first, so that no noise starves them.
 */
uint32_t search_choose(struct search *search, const struct census *census, uint32_t cuts,
                       bool routine, uint32_t *ids, uint32_t most);

/* NULL if it has been split, merged or dropped. */
struct segment *search_find(struct search *search, uint32_t id);

/*
 * The outcome for a chosen segment, which may be NS_UNKNOWN. Returns whether it is fit to be shown:
 * a first measurement that is heavy may be an interruption, and is made again at once.
 */
bool search_learn(struct search *search, uint32_t id, uint64_t cost_ns);

/* Has the few heaviest calls measured next, out of turn. */
void search_recall_leaders(struct search *search);

bool search_has_due(const struct search *search);
void search_start_round(struct search *search);

/* The cost of the heaviest range, or NS_UNKNOWN while one has not been measured. 0 if none. */
uint64_t search_unsplit_ns(const struct search *search);
