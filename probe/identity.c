#include "probe/identity.h"

#include <stdlib.h>

#define FIRST_SIZE 512
#define PROBES_MAX 16

/* Looks for which a call that is not in every frame is remembered. */
#define MEMORY 8

/* Changes of size that make a call one of those whose size says nothing. */
#define RESTLESS 2

/* Looks in a row with new sizes that make them the rule, and no coming and going. */
#define STREAK 3

/* The calls that share a signature. */
struct sighting {
    uint32_t tag;
    uint32_t look;  /* the last that had any */
    uint32_t count; /* in that look */
    uint8_t before; /* in the one before that had any: 0, 1, or 2 for more */
    uint8_t streak; /* of looks in a row */
    uint8_t changes;
    bool resized; /* one in that look had a size not seen before */
};

bool identities_begin(struct identities *identities)
{
    if (identities->slots == NULL || identities_overflowed(identities)) {
        uint32_t size = FIRST_SIZE;

        while (size < 6 * identities->used)
            size *= 2;
        free(identities->slots);
        *identities = (struct identities){calloc(size, sizeof(struct sighting)), size, 0, MEMORY};
    }
    identities->used = 0;
    identities->look++;
    return identities->slots != NULL;
}

static void carry_over(struct sighting *sighting, uint32_t look)
{
    if (sighting->count > 1)
        sighting->changes = 0;
    else if (sighting->resized && sighting->before == 1 && sighting->changes < RESTLESS)
        sighting->changes++;
    if (look != sighting->look + 1)
        sighting->streak = 1;
    else if (sighting->streak < STREAK)
        sighting->streak++;
    sighting->before = sighting->count > 1 ? 2 : 1;
    sighting->resized = false;
    sighting->count = 0;
    sighting->look = look;
}

static struct sighting *meet(struct identities *identities, uint64_t signature)
{
    const uint32_t tag = (uint32_t)(signature >> 32);
    const uint32_t look = identities->look;
    struct sighting *oldest = NULL;

    for (uint32_t step = 0; step < PROBES_MAX; step++) {
        struct sighting *const slot =
            &identities->slots[((uint32_t)signature + step) & (identities->size - 1)];

        if (slot->tag == tag && look - slot->look <= MEMORY) {
            identities->used += slot->look != look;
            if (slot->look != look)
                carry_over(slot, look);
            slot->count++;
            return slot;
        }
        if (oldest == NULL || slot->look < oldest->look)
            oldest = slot;
        if (slot->look == 0)
            break;
    }
    identities->used++;
    *oldest = (struct sighting){.tag = tag, .look = look, .count = 1, .streak = 1};
    return oldest;
}

static bool is_restless(const struct sighting *sighting)
{
    return sighting->changes == RESTLESS && sighting->count == 1;
}

struct identity identities_of(struct identities *identities, const struct call *call)
{
    const uint64_t of_family =
        hash_mix(hash_mix(call->function.hash ^ call->shader, call->pass.hash), call->label.hash);
    const uint64_t of_mesh = hash_mix(of_family, (uint64_t)call->framebuffer << 32 | call->count);
    const uint64_t of_call = hash_mix(of_mesh, call->instances);
    struct sighting *const family = meet(identities, of_family);
    struct sighting *const mesh = meet(identities, of_mesh);
    const struct sighting *const same = meet(identities, of_call);

    family->resized |= mesh->before == 0;
    mesh->resized |= same->before == 0;
    if (is_restless(family))
        return (struct identity){of_family, true};
    if (is_restless(mesh))
        return (struct identity){of_mesh, true};
    if (same->before != 0 || family->before == 0)
        return (struct identity){hash_mix(of_call, same->count), true};

    /* A new size among known calls. Those that are new in every look go by their order. */
    const uint64_t of_newcomer = hash_mix(mesh->before != 0 ? of_mesh : of_family, UINT64_MAX);
    const struct sighting *const newcomers = meet(identities, of_newcomer);
    return (struct identity){hash_mix(of_newcomer, newcomers->count), newcomers->streak == STREAK};
}

void identities_free(struct identities *identities)
{
    free(identities->slots);
}
