#include "ipc/wire.h"

#include "ipc/clock.h"

#include <assert.h>
#include <stdbool.h>
#include <string.h>

static_assert(sizeof(struct wire_hello) == 96, "wire layout");
static_assert(sizeof(struct wire_settings) == 24, "wire layout");
static_assert(sizeof(struct wire_stream) == 208, "wire layout");
static_assert(sizeof(struct wire_frame) == 56, "wire layout");
static_assert(sizeof(struct wire_gpu) == 24, "wire layout");
static_assert(sizeof(struct wire_cost) == 296, "wire layout");
static_assert(sizeof(struct wire_sampling) == 40, "wire layout");
static_assert(sizeof(struct wire_text) == 1024, "wire layout");
static_assert(sizeof(struct wire_stall) == 104, "wire layout");
static_assert(sizeof(struct wire_display) == 304, "wire layout");
static_assert(sizeof(struct wire_shown) == 32, "wire layout");
static_assert(sizeof(struct wire_end) == 24, "wire layout");

/* Times and counts stay below this (36 years in nanoseconds), so that sums of a few can't wrap. */
#define VALUE_LIMIT (UINT64_C(1) << 60)

static const uint16_t record_sizes[WIRE_TYPE_LIMIT] = {
    [WIRE_HELLO] = sizeof(struct wire_hello),       [WIRE_SETTINGS] = sizeof(struct wire_settings),
    [WIRE_STREAM] = sizeof(struct wire_stream),     [WIRE_FRAME] = sizeof(struct wire_frame),
    [WIRE_GPU] = sizeof(struct wire_gpu),           [WIRE_COST] = sizeof(struct wire_cost),
    [WIRE_SAMPLING] = sizeof(struct wire_sampling), [WIRE_TEXT] = sizeof(struct wire_text),
    [WIRE_STALL] = sizeof(struct wire_stall),       [WIRE_DISPLAY] = sizeof(struct wire_display),
    [WIRE_SHOWN] = sizeof(struct wire_shown),       [WIRE_END] = sizeof(struct wire_end),
};

#define TERMINATED(field) (memchr((field), '\0', sizeof(field)) != NULL)

static bool frame_is_valid(const struct wire_frame *frame)
{
    if (frame->index >= VALUE_LIMIT || frame->end_ns >= VALUE_LIMIT ||
        frame->present_ns > frame->end_ns)
        return false;
    return frame->interval_ns == NS_UNKNOWN ||
           (frame->interval_ns <= frame->end_ns && frame->present_ns <= frame->interval_ns);
}

static bool cost_is_valid(const struct wire_cost *cost)
{
    return cost->subject < WIRE_SUBJECT_LIMIT && cost->gpu_ns < VALUE_LIMIT &&
           TERMINATED(cost->call) && TERMINATED(cost->pass) && TERMINATED(cost->label);
}

static bool body_is_valid(const union wire_record *record)
{
    switch (record->header.type) {
    case WIRE_HELLO:
        return record->hello.now_ns < VALUE_LIMIT && TERMINATED(record->hello.name);
    case WIRE_SETTINGS:
        return record->settings.method < WIRE_METHOD_LIMIT &&
               record->settings.frame_end < WIRE_BOUNDARY_LIMIT;
    case WIRE_STREAM:
        return record->stream.timer < WIRE_TIMER_LIMIT &&
               record->stream.frame_end < WIRE_BOUNDARY_LIMIT && TERMINATED(record->stream.api) &&
               TERMINATED(record->stream.renderer);
    case WIRE_FRAME:
        return frame_is_valid(&record->frame);
    case WIRE_GPU:
        return record->gpu.gpu_ns < VALUE_LIMIT || record->gpu.gpu_ns == NS_UNKNOWN;
    case WIRE_COST:
        return cost_is_valid(&record->cost);
    case WIRE_SAMPLING:
        return record->sampling.method < WIRE_METHOD_LIMIT;
    case WIRE_TEXT:
        return record->text.length <= WIRE_TEXT_LENGTH_MAX;
    case WIRE_STALL:
        return record->stall.kind < WIRE_STALL_LIMIT && record->stall.total_ns < VALUE_LIMIT &&
               record->stall.call_ns < VALUE_LIMIT && TERMINATED(record->stall.call);
    case WIRE_DISPLAY:
        return record->display.swap_interval <= WIRE_SWAP_INTERVAL_UNKNOWN &&
               TERMINATED(record->display.present_mode) && TERMINATED(record->display.x_authority);
    case WIRE_SHOWN:
        return record->shown.shown_ns < VALUE_LIMIT || record->shown.shown_ns == NS_UNKNOWN;
    case WIRE_END:
        return record->end.frames < VALUE_LIMIT;
    default:
        return true;
    }
}

enum wire_status wire_decode(const uint8_t *bytes, size_t length, union wire_record *record)
{
    if (length < sizeof record->header)
        return WIRE_INCOMPLETE;
    memcpy(record, bytes, sizeof record->header);
    const struct wire_header header = record->header;

    /* Another version's hello may have another size, so the version is looked at first. */
    if (header.type == WIRE_HELLO) {
        const size_t fixed_part = offsetof(struct wire_hello, now_ns);

        if (length < fixed_part)
            return WIRE_INCOMPLETE;
        memcpy(record, bytes, fixed_part);
        if (record->hello.magic != WIRE_MAGIC)
            return WIRE_MALFORMED;
        if (record->hello.version != WIRE_VERSION)
            return WIRE_OTHER_VERSION;
    }
    if (header.type == 0 || header.type >= WIRE_TYPE_LIMIT ||
        header.size != record_sizes[header.type])
        return WIRE_MALFORMED;
    if (length < header.size)
        return WIRE_INCOMPLETE;
    memcpy(record, bytes, header.size);
    return body_is_valid(record) ? WIRE_OK : WIRE_MALFORMED;
}

void wire_set_text(char *field, size_t field_size, const char *text, size_t length)
{
    const size_t kept = strnlen(text, length < field_size ? length : field_size - 1);

    memcpy(field, text, kept);
    memset(field + kept, 0, field_size - kept);
}
