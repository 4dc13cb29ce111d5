#include "probe/tally.h"

#include <stddef.h>

/* Rows are packed, so that a frame of few shaders touches little memory. */
static struct tally_row table[TALLY_SLOTS];
static uint32_t used;

static struct tally_row *row_for(uint16_t *index, uint64_t key)
{
    size_t slot = (size_t)(key % (2 * (uint64_t)TALLY_SLOTS));

    while (index[slot] != 0 && table[index[slot] - 1].key != key)
        slot = (slot + 1) % (2 * (size_t)TALLY_SLOTS);
    if (index[slot] == 0) {
        if (used == TALLY_SLOTS)
            return NULL;
        table[used] = (struct tally_row){.key = key};
        index[slot] = (uint16_t)++used;
    }
    return &table[index[slot] - 1];
}

static uint64_t key_at(const struct census *census, uint32_t at, enum wire_subject subject)
{
    return subject == WIRE_OF_SHADER ? census->entries[at].shader : census->entries[at].pass;
}

static void add_segment(uint16_t *index, const struct segment *segment, const struct census *census,
                        enum wire_subject subject)
{
    const uint32_t end = segment->first + segment->length;

    for (uint32_t at = segment->first, calls; at - segment->first < segment->length; at += calls) {
        const uint64_t key = key_at(census, at, subject);
        struct tally_row *const row = key != 0 ? row_for(index, key) : NULL;

        for (calls = 1; at + calls < end && key_at(census, at + calls, subject) == key;)
            calls++;
        if (row == NULL)
            continue;

        const uint64_t share_ns = segment->cost_ns * calls / segment->length;
        row->cost_ns += share_ns;
        row->estimated_ns += calls < segment->length || segment->samples == 0 ? share_ns : 0;
        row->calls += calls;
        row->pieces += at == 0 || key_at(census, at - 1, subject) != key;
    }
}

uint32_t tally(const struct search *search, const struct census *census, enum wire_subject subject,
               struct tally_row *rows, uint32_t most)
{
    uint16_t index[2 * TALLY_SLOTS] = {0};
    uint32_t count = 0;

    used = 0;
    for (uint32_t i = 0; i < search->present; i++)
        add_segment(index, &search->segments[i], census, subject);
    for (uint32_t i = 0; i < used; i++) {
        uint32_t place = count;

        count += count < most;
        for (; place > 0 && rows[place - 1].cost_ns < table[i].cost_ns; place--)
            if (place < most)
                rows[place] = rows[place - 1];
        if (place < most)
            rows[place] = table[i];
    }
    return count;
}
