#include "monitor/model/texts.h"

#include "ipc/clock.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

struct text {
    uint64_t id;
    uint32_t length;
    uint32_t received;
    char bytes[];
};

static int by_id(const void *a, const void *b)
{
    const uint64_t left = ((const struct text *)a)->id;
    const uint64_t right = ((const struct text *)b)->id;

    return (left > right) - (left < right);
}

static struct text *find(const struct texts *texts, uint64_t id)
{
    struct text *const *const found = tfind(&(struct text){.id = id}, &texts->root, by_id);

    return found != NULL ? *found : NULL;
}

static struct text *start(struct texts *texts, const struct wire_text *piece)
{
    const size_t size = sizeof(struct text) + piece->length + 1;
    struct text *const text = texts->bytes + size <= TEXTS_BYTES_MAX ? calloc(1, size) : NULL;

    if (text == NULL)
        return NULL;
    text->id = piece->id;
    text->length = piece->length;
    if (tsearch(text, &texts->root, by_id) == NULL) {
        free(text);
        return NULL;
    }
    texts->bytes += size;
    return text;
}

void texts_add(struct texts *texts, const struct wire_text *piece)
{
    struct text *text = find(texts, piece->id);

    if (text == NULL && piece->offset == 0)
        text = start(texts, piece);
    if (text == NULL || piece->offset != text->received)
        return;

    const uint32_t length = (uint32_t)min_u64(sizeof piece->bytes, text->length - text->received);
    memcpy(text->bytes + text->received, piece->bytes, length);
    text->received += length;
}

const char *texts_find(const struct texts *texts, uint64_t id)
{
    const struct text *const text = find(texts, id);

    return text != NULL && text->received == text->length ? text->bytes : NULL;
}

void texts_clear(struct texts *texts)
{
    tdestroy(texts->root, free);
    *texts = (struct texts){0};
}
