#include "probe/vulkan/steps.h"

#include <stdlib.h>
#include <string.h>

#define STEPS_MAX ((size_t)1 << 19)

bool steps_grow(struct steps *steps, size_t more)
{
    const size_t capacity = 2 * (steps->count + more);
    struct step *const items = steps->count + more <= STEPS_MAX
                                   ? reallocarray(steps->items, capacity, sizeof *items)
                                   : NULL;

    if (items != NULL) {
        steps->items = items;
        steps->capacity = capacity;
    }
    steps->whole = items != NULL;
    return steps->whole;
}

void steps_append(struct steps *to, const struct steps *from)
{
    to->whole &= from->whole;
    if (!to->whole || from->count == 0 ||
        (to->capacity - to->count < from->count && !steps_grow(to, from->count)))
        return;
    memcpy(to->items + to->count, from->items, from->count * sizeof *from->items);
    to->count += from->count;
}
