#include "probe/search.h"

#include "ipc/clock.h"

#include <string.h>

/* In a frame of up to so many calls, each is a segment. */
#define FEW_CALLS 32

/* So many of the heaviest calls are followed, and the order of the first few is made sure of. */
#define LISTED 16
#define CERTAIN 3

/* A round takes as long as there are segments. Beyond this many, only heavy ranges are split. */
#define ROOMY 64
#define CROWDED 80

/* The monitor believes in a higher cost after five samples, and the search after two. */
#define CONFIRMATIONS 3

#define WAYS_MAX 8

/* Twice SEGMENTS_MAX at least, and a power of two. */
#define INDEX_SLOTS 1024

static struct segment new_segment(struct search *search, const struct census *census,
                                  uint32_t first)
{
    return (struct segment){
        .anchor = census->entries[first].key, .id = ++search->ids, .first = first, .due = true};
}

static void set_length(struct segment *segment, const struct census *census, uint32_t length)
{
    const struct census_entry *const entries = &census->entries[segment->first];
    uint32_t alike = 1;

    while (alike < length && entries[alike].shader == entries[0].shader)
        alike++;
    segment->mixed = alike < length;

    /* With other calls in it, what was measured is only a guess. */
    if (segment->length != 0 &&
        (4 * length > 5 * segment->length || 4 * length < 3 * segment->length)) {
        segment->cost_ns = segment->cost_ns * length / segment->length;
        segment->samples = 0;
        segment->due = true;
    }
    segment->length = length;
}

static uint16_t *index_slot(uint16_t *index, const struct segment *segments, uint64_t key)
{
    size_t slot = (size_t)(key % INDEX_SLOTS);

    while (index[slot] != 0 && segments[index[slot] - 1].anchor != key)
        slot = (slot + 1) % INDEX_SLOTS;
    return &index[slot];
}

void search_relocate(struct search *search, const struct census *census, struct segment *scratch)
{
    struct segment *const segments = search->segments;
    const uint32_t old_count = search->count;
    uint32_t room = SEGMENTS_MAX - old_count;
    uint16_t index[INDEX_SLOTS] = {0};
    uint32_t count = 0;
    bool needs_segment = true;

    memcpy(scratch, segments, old_count * sizeof *scratch);
    for (uint32_t i = 0; i < old_count; i++) {
        *index_slot(index, scratch, scratch[i].anchor) = (uint16_t)(i + 1);
        scratch[i].absences++;
    }
    for (uint32_t at = 0; at < census->count; at++) {
        const uint16_t found = *index_slot(index, scratch, census->entries[at].key);

        if (found != 0 && scratch[found - 1].absences != 0) {
            scratch[found - 1].absences = 0;
            scratch[found - 1].first = at;
            segments[count++] = scratch[found - 1];
        } else if (needs_segment && room > 0) {
            segments[count++] = new_segment(search, census, at);
            room--;
        } else {
            continue;
        }
        /* A single call stays one, whatever has been put in after it. */
        needs_segment = segments[count - 1].length == 1;
    }
    for (uint32_t i = 0; i < count; i++)
        set_length(&segments[i], census,
                   (i + 1 < count ? segments[i + 1].first : census->count) - segments[i].first);
    search->present = count;
    for (uint32_t i = 0; i < old_count; i++)
        if (scratch[i].absences != 0 && scratch[i].absences <= ABSENCES_MAX)
            segments[count++] = scratch[i];
    search->count = count;
}

static void set_limits(struct search *search, uint32_t calls)
{
    uint64_t heaviest[LISTED + 1] = {0};
    uint64_t total_ns = 0;

    for (uint32_t i = 0; i < search->present; i++) {
        const struct segment *const segment = &search->segments[i];
        size_t place = LISTED;

        total_ns += segment->cost_ns;
        if (segment->length > 1 || segment->samples == 0)
            continue;
        for (; place > 0 && heaviest[place - 1] <= segment->cost_ns; place--)
            heaviest[place] = heaviest[place - 1];
        heaviest[place] = segment->cost_ns + 1;
    }

    const uint64_t contender_ns = heaviest[CERTAIN - 1] * 3 / 4;
    search->listed_ns = calls > FEW_CALLS && heaviest[LISTED - 1] > 0 ? heaviest[LISTED - 1] : 0;
    search->leading_ns = heaviest[CERTAIN];
    search->heavy_ns =
        contender_ns < total_ns / 192 ? total_ns / 192 : min_u64(contender_ns, total_ns / 48);
}

static bool is_listed(const struct search *search, const struct segment *segment)
{
    return segment->length == 1 && segment->cost_ns + 1 >= search->listed_ns;
}

static bool may_merge(const struct search *search, const struct segment *segment)
{
    return segment->samples > 0 && !segment->asked && !is_listed(search, segment);
}

/* Makes room for `added` more segments after one, or takes out some if that is negative. */
static void shift_after(struct search *search, uint32_t place, int32_t added)
{
    const uint32_t from = place + 1 + (added < 0 ? (uint32_t)-added : 0);

    memmove(&search->segments[from + (uint32_t)added], &search->segments[from],
            (search->count - from) * sizeof search->segments[0]);
    search->present += (uint32_t)added;
    search->count += (uint32_t)added;
}

static void merge_light(struct search *search, const struct census *census)
{
    for (uint32_t i = 0; i + 1 < search->present; i++) {
        struct segment *const left = &search->segments[i];
        const struct segment right = left[1];
        const uint64_t sum_ns = left->cost_ns + right.cost_ns;
        const bool alike =
            !left->mixed && !right.mixed &&
            census->entries[left->first].shader == census->entries[right.first].shader;

        if (!may_merge(search, left) || !may_merge(search, &right) ||
            sum_ns > search->heavy_ns * 3 / 4 ||
            (search->present <= CROWDED && (!alike || sum_ns >= search->listed_ns)))
            continue;
        left->id = ++search->ids;
        left->length += right.length;
        left->cost_ns = left->recent_ns[0] = sum_ns;
        left->samples = 1;
        left->mixed = !alike;
        left->due |= right.due;
        left->doubtful = false;
        shift_after(search, i, -1);
    }
}

/* A change of shader or pass near the place makes a better one: those totals come out exact. */
static uint32_t snap(const struct census *census, uint32_t place, uint32_t reach)
{
    for (uint32_t step = 0; step <= 2 * reach; step++) {
        const uint32_t at = step % 2 == 0 ? place + step / 2 : place - (step + 1) / 2;
        const struct census_entry *const entry = &census->entries[at];

        if (entry->shader != entry[-1].shader || entry->pass != entry[-1].pass)
            return at;
    }
    return place;
}

static void split(struct search *search, const struct census *census, uint32_t place, uint32_t ways)
{
    const struct segment whole = search->segments[place];
    const uint32_t reach = (whole.length / ways - 1) / 2;
    uint32_t first = whole.first;

    shift_after(search, place, (int32_t)ways - 1);
    for (uint32_t way = 1; way <= ways; way++) {
        struct segment *const part = &search->segments[place + way - 1];
        const uint32_t even = whole.first + whole.length * way / ways;
        const uint32_t end = way < ways ? snap(census, even, reach) : even;

        *part = new_segment(search, census, first);
        set_length(part, census, end - first);
        part->cost_ns = whole.cost_ns * part->length / whole.length;
        part->doubtful = true;
        first = end;
    }
}

/* How much a range is worth splitting; 0 if it is not. Each of three reasons outranks the next. */
static double promise(const struct search *search, const struct segment *range)
{
    const double cost_ns = (double)range->cost_ns + 1;
    const double per_call_ns = cost_ns / range->length;
    const double outranks = 1e24;

    /* Of ranges that cost the same, the shortest is the likeliest to hold a heavy call. */
    if (range->cost_ns > search->heavy_ns || search->present == 1)
        return outranks * outranks * cost_ns * per_call_ns;
    /* Until the list is full, go straight down to single calls. */
    if (search->listed_ns == 0)
        return outranks * (per_call_ns + 1.0 / range->length);
    if (search->present < ROOMY &&
        range->cost_ns > (range->mixed ? search->heavy_ns / 8 : 2 * search->listed_ns))
        return cost_ns * per_call_ns;
    return 0;
}

/* These return a place among the present segments, or one past them. */
static uint32_t most_promising(const struct search *search)
{
    uint32_t best = search->present;
    double most = 0;

    for (uint32_t i = 0; i < search->present && search->count + WAYS_MAX <= SEGMENTS_MAX; i++) {
        const struct segment *const range = &search->segments[i];

        if (range->length > 1 && !range->asked && (range->samples > 0 || search->present == 1) &&
            promise(search, range) > most) {
            most = promise(search, range);
            best = i;
        }
    }
    return best;
}

static uint32_t heaviest_doubtful(const struct search *search)
{
    const struct segment *const segments = search->segments;
    uint32_t best = search->present;

    for (uint32_t i = 0; i < search->present; i++)
        if (segments[i].doubtful && !segments[i].asked &&
            (best == search->present || segments[i].cost_ns > segments[best].cost_ns))
            best = i;
    return best;
}

static uint32_t first_due(const struct search *search)
{
    uint32_t i = 0;

    while (i < search->present && (!search->segments[i].due || search->segments[i].asked))
        i++;
    return i;
}

struct choice {
    uint32_t *ids;
    uint32_t count;
    uint32_t most;
    uint32_t cuts; /* left */
};

static bool is_chosen(const struct search *search, const struct choice *choice, uint32_t place)
{
    for (uint32_t i = 0; i < choice->count && place < search->present; i++)
        if (choice->ids[i] == search->segments[place].id)
            return true;
    return false;
}

/* Neighbours share the timestamp between them. */
static bool take(struct search *search, struct choice *choice, uint32_t place)
{
    struct segment *const segment = &search->segments[place];
    const uint32_t cuts =
        2U - is_chosen(search, choice, place - 1) - is_chosen(search, choice, place + 1);

    if (cuts > choice->cuts || choice->count == choice->most)
        return false;
    choice->cuts -= cuts;
    choice->ids[choice->count++] = segment->id;
    segment->asked = true;
    segment->due = false;
    segment->doubtful = false;
    return true;
}

static bool take_split(struct search *search, const struct census *census, struct choice *choice,
                       uint32_t place)
{
    const uint32_t affordable = (uint32_t)min_u64(choice->cuts - 1, choice->most - choice->count);
    const uint32_t ways =
        (uint32_t)min_u64(min_u64(affordable, WAYS_MAX), search->segments[place].length);

    if (ways < 2)
        return false;
    split(search, census, place, ways);
    for (uint32_t way = 0; way < ways; way++)
        take(search, choice, place + way);
    return true;
}

static bool take_next(struct search *search, const struct census *census, struct choice *choice,
                      bool routine)
{
    const uint32_t due = first_due(search);
    const uint32_t doubtful = heaviest_doubtful(search);

    if (routine && due < search->present)
        return take(search, choice, due);
    if (doubtful < search->present)
        return take(search, choice, doubtful);

    const uint32_t range = most_promising(search);
    if (range < search->present && take_split(search, census, choice, range))
        return true;
    return due < search->present && take(search, choice, due);
}

uint32_t search_choose(struct search *search, const struct census *census, uint32_t cuts,
                       bool routine, uint32_t *ids, uint32_t most)
{
    struct choice choice = {.most = most, .cuts = cuts};

    choice.ids = ids;
    for (uint32_t i = 0; i < search->present && census->count <= FEW_CALLS; i++)
        if (search->segments[i].length > 1 && search->count + FEW_CALLS <= SEGMENTS_MAX)
            split(search, census, i, search->segments[i].length);
    set_limits(search, census->count);
    merge_light(search, census);
    while (choice.cuts > 0 && take_next(search, census, &choice, routine))
        continue;
    return choice.count;
}

struct segment *search_find(struct search *search, uint32_t id)
{
    for (uint32_t i = 0; i < search->count; i++)
        if (search->segments[i].id == id)
            return &search->segments[i];
    return NULL;
}

static bool is_far_above(uint64_t higher_ns, uint64_t lower_ns)
{
    return 3 * higher_ns > 4 * lower_ns;
}

bool search_learn(struct search *search, uint32_t id, uint64_t cost_ns)
{
    struct segment *const segment = search_find(search, id);

    if (segment == NULL)
        return false;
    segment->asked = false;
    /* A call that is not in every frame gets its turn when it is back. */
    segment->due |= segment->absences > 0;
    if (cost_ns == NS_UNKNOWN)
        return false;

    const uint64_t before_ns = segment->cost_ns;
    uint64_t *const recent = segment->recent_ns;
    memmove(recent + 1, recent, 2 * sizeof *recent);
    recent[0] = cost_ns;
    if (segment->samples < 3)
        segment->samples++;

    /* The median, and of two the lower: interference only ever adds time. */
    segment->cost_ns = segment->samples > 1 ? min_u64(recent[0], recent[1]) : cost_ns;
    if (segment->samples == 3)
        segment->cost_ns =
            max_u64(segment->cost_ns, min_u64(max_u64(recent[0], recent[1]), recent[2]));

    if (segment->length == 1 && segment->samples == 3 && is_far_above(segment->cost_ns, before_ns))
        segment->confirmations = CONFIRMATIONS;
    else if (segment->confirmations > 0)
        segment->confirmations--;

    const uint64_t higher_ns = max_u64(cost_ns, segment->cost_ns);
    const bool unsure =
        segment->length == 1 && (segment->samples < 3 || segment->confirmations > 0);
    segment->doubtful = higher_ns > search->heavy_ns &&
                        (unsure || is_far_above(higher_ns, min_u64(cost_ns, segment->cost_ns)));
    return segment->samples > 1 || !segment->doubtful;
}

void search_recall_leaders(struct search *search)
{
    for (uint32_t i = 0; i < search->present; i++) {
        struct segment *const segment = &search->segments[i];

        segment->doubtful |= segment->length == 1 && segment->cost_ns > search->heavy_ns &&
                             segment->cost_ns + 1 >= search->leading_ns;
    }
}

bool search_has_due(const struct search *search)
{
    return first_due(search) < search->present;
}

void search_start_round(struct search *search)
{
    for (uint32_t i = 0; i < search->count; i++)
        search->segments[i].due = true;
}

uint64_t search_unsplit_ns(const struct search *search)
{
    uint64_t heaviest_ns = 0;

    for (uint32_t i = 0; i < search->present; i++)
        if (search->segments[i].length > 1)
            heaviest_ns = max_u64(heaviest_ns, search->segments[i].cost_ns);
    return heaviest_ns;
}
