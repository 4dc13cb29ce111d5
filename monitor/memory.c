#include "monitor/memory.h"

#include "monitor/options.h"

#include <err.h>
#include <stdlib.h>

void *memory_check(void *memory)
{
    if (memory == NULL)
        errx(EXIT_TROUBLE, "there is not enough memory for this file");
    return memory;
}

void *memory_new(size_t size)
{
    return memory_check(calloc(1, size));
}

void *memory_grow(void *array, size_t *capacity, size_t size)
{
    *capacity += *capacity / 4 + 16;
    return memory_check(reallocarray(array, *capacity, size));
}
