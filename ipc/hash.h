/* A small hash for names and draw keys. */
#pragma once

#include <stdint.h>

static inline uint64_t hash_mix(uint64_t hash, uint64_t value)
{
    hash = (hash ^ value) * UINT64_C(0x9e3779b97f4a7c15);
    return hash ^ (hash >> 29);
}

static inline uint64_t hash_text(const char *text)
{
    uint64_t hash = 1;

    for (; *text != '\0'; text++)
        hash = hash_mix(hash, (uint8_t)*text);
    return hash;
}
