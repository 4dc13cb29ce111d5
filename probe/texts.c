#include "probe/texts.h"

#include "ipc/clock.h"
#include "probe/link.h"

#include <stdlib.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#define BUCKETS 512
#define BYTES_MAX ((size_t)32 * 1024 * 1024)

/* Texts wait while the monitor has this much to catch up on, so that no frame is lost to them. */
#define BACKLOG_BYTES ((size_t)8 * 1024)

struct text {
    struct text *next;
    struct text *next_queued;
    uint64_t id;
    uint32_t length;
    uint32_t link_serial; /* of the connection that it was last queued for */
    uint32_t sent;
    bool queued;
    char label[WIRE_NAME_SIZE];
    char bytes[];
};

static struct text *buckets[BUCKETS];
static struct text *queue;
static size_t kept_bytes;

uint64_t texts_hash(const void *bytes, size_t length, uint64_t seed)
{
    const uint64_t hash = XXH64(bytes != NULL ? bytes : "", length, seed);

    return hash != 0 ? hash : 1;
}

static struct text *find(uint64_t id)
{
    struct text *text = buckets[id % BUCKETS];

    while (text != NULL && text->id != id)
        text = text->next;
    return text;
}

bool texts_has(uint64_t id)
{
    return find(id) != NULL;
}

/* Returns NULL if there is nothing to fill in. */
static struct text *add(uint64_t id, size_t length)
{
    const uint32_t kept = (uint32_t)min_u64(length, WIRE_TEXT_LENGTH_MAX);
    const size_t size = sizeof(struct text) + kept;
    struct text *const text =
        kept_bytes + size <= BYTES_MAX && !texts_has(id) ? malloc(size) : NULL;

    if (text != NULL) {
        *text = (struct text){.next = buckets[id % BUCKETS], .id = id, .length = kept};
        buckets[id % BUCKETS] = text;
        kept_bytes += size;
    }
    return text;
}

void texts_keep(uint64_t id, const char *bytes, size_t length)
{
    struct text *const text = add(id, length);

    if (text != NULL)
        memcpy(text->bytes, bytes, text->length);
}

void texts_join(uint64_t id, const uint64_t *parts, size_t count)
{
    size_t length = 0;

    for (size_t i = 0; i < count; i++)
        length += texts_has(parts[i]) ? find(parts[i])->length : 0;

    struct text *const whole = add(id, length);
    for (size_t i = 0, at = 0; whole != NULL && i < count; i++) {
        const struct text *const part = find(parts[i]);

        if (part != NULL) {
            length = (size_t)min_u64(part->length, whole->length - at);
            memcpy(whole->bytes + at, part->bytes, length);
            at += length;
        }
    }
}

void texts_set_label(uint64_t id, const char *label)
{
    struct text *const text = find(id);

    if (text != NULL)
        wire_set_text(text->label, sizeof text->label, label, SIZE_MAX);
}

const char *texts_label(uint64_t id)
{
    const struct text *const text = find(id);

    return text != NULL ? text->label : "";
}

static bool send_piece(struct text *text)
{
    struct wire_text piece = {WIRE_HEADER(WIRE_TEXT, text, 0), .id = text->id,
                              .length = text->length, .offset = text->sent};
    const uint32_t length = (uint32_t)min_u64(sizeof piece.bytes, text->length - text->sent);

    memcpy(piece.bytes, text->bytes + text->sent, length);
    if (!link_put(&piece.header))
        return false;
    text->sent += length;
    return true;
}

void texts_send(uint64_t id)
{
    struct text *const text = find(id);

    if (text == NULL || text->link_serial == link_serial())
        return;
    text->link_serial = link_serial();
    text->sent = 0;
    send_piece(text);
    if (text->sent < text->length && !text->queued) {
        text->queued = true;
        text->next_queued = queue;
        queue = text;
    }
}

void texts_send_more(void)
{
    while (queue != NULL && link_backlog() < BACKLOG_BYTES) {
        if (queue->sent == queue->length || queue->link_serial != link_serial()) {
            queue->queued = false;
            queue = queue->next_queued;
        } else if (!send_piece(queue)) {
            return;
        }
    }
}
