/* Long texts that probes send in pieces: shaders' sources and modules' paths, each by its hash. */
#pragma once

#include "ipc/wire.h"

/* Texts beyond this much in all are not kept. */
#define TEXTS_BYTES_MAX ((size_t)32 * 1024 * 1024)

/* All zeroes is empty. */
struct texts {
    void *root;
    size_t bytes;
};

/* Pieces come in order. One that does not is ignored. */
void texts_add(struct texts *texts, const struct wire_text *piece);

/* The program's own bytes, up to their first NUL, or NULL unless all of them have come. */
const char *texts_find(const struct texts *texts, uint64_t id);

void texts_clear(struct texts *texts);
