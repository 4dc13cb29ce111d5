#include "probe/vulkan/spirv.h"

#include "probe/lock.h"
#include "probe/texts.h"

#include <stdio.h>
#include <stdlib.h>

#define HEADER_WORDS 5
#define OP_SOURCE_CONTINUED 2
#define OP_SOURCE 3
#define OP_FUNCTION 54

/* An instruction's first word has its length and its opcode. Sources come before any function. */
static void write_source(FILE *text, const uint32_t *words, size_t count)
{
    for (size_t at = HEADER_WORDS, length; at < count; at += length) {
        const uint32_t opcode = words[at] & UINT16_MAX;
        const size_t first = opcode == OP_SOURCE ? 4 : 1;

        length = words[at] >> 16;
        if (length == 0 || length > count - at || opcode == OP_FUNCTION)
            return;
        if ((opcode == OP_SOURCE || opcode == OP_SOURCE_CONTINUED) && length > first)
            fprintf(text, "%.*s", (int)((length - first) * sizeof *words),
                    (const char *)&words[at + first]);
    }
}

uint64_t spirv_keep(const uint32_t *words, size_t size)
{
    const uint64_t hash = texts_hash(words, size, 0);
    char *bytes = NULL;
    size_t length = 0;
    FILE *const text = open_memstream(&bytes, &length);

    if (text == NULL)
        return hash;
    fprintf(text, "// SPIR-V, %zu bytes\n", size);
    write_source(text, words, size / sizeof *words);
    if (fclose(text) == 0) {
        probe_lock();
        texts_keep(hash, bytes, length);
        probe_unlock();
    }
    free(bytes);
    return hash;
}
