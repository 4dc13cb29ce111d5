#include "monitor/sources/client.h"

#include "monitor/escape.h"
#include "monitor/notice.h"
#include "monitor/sources/symbols.h"

#include <stdio.h>
#include <string.h>

static bool refuse(const struct client *client, const char *reason)
{
    char name[ESCAPED_SIZE];

    notice("dropped %s (pid %d): %s",
           client->greeted ? escape_for_terminal(client->hello.name, name) : "a client",
           client->peer_pid, reason);
    return false;
}

static size_t stream_slot(const struct client *client, uint32_t id)
{
    size_t slot = 0;

    while (slot < client->stream_count && client->streams[slot].id != id)
        slot++;
    return slot;
}

static void greet(struct client *client, const struct wire_hello *hello, uint64_t now_ns)
{
    client->greeted = true;
    client->hello = *hello;
    /* Another machine's monotonic clock has another zero. */
    if (!client_is_local(client))
        client->clock_offset_ns = now_ns - hello->now_ns;
}

static bool open_stream(struct client *client, uint32_t id)
{
    struct stream *const stream =
        model_open_stream(client->model, client->hello.pid, client->hello.name);

    if (stream == NULL)
        return false;
    client->streams[client->stream_count].id = id;
    client->streams[client->stream_count++].stream = stream;
    return true;
}

static bool add_frame(struct client *client, struct stream *stream, const struct wire_frame *wire)
{
    const struct frame frame = {
        .index = wire->index,
        .end_ns = wire->end_ns + client->clock_offset_ns,
        .interval_ns = wire->interval_ns,
        .present_ns = wire->present_ns,
        .gpu_ns = NS_UNKNOWN,
        .draws = wire->draws,
        .gpu_pending = wire->gpu_follows != 0,
    };

    return (wire->end_ns >= client->hello.now_ns || client->clock_offset_ns == 0) &&
           model_add_frame(client->model, stream, &frame);
}

static void add_cost(const struct client *client, struct stream *stream,
                     const struct wire_cost *wire)
{
    const char *const module = texts_find(&client->model->texts, wire->module);
    struct cost cost = {
        .subject = wire->subject,
        .round = wire->round,
        .frame = wire->index,
        .key = wire->key,
        .shader = wire->shader,
        .gpu_ns = wire->gpu_ns,
        .summed_ns = wire->summed_ns,
        .estimated_ns = wire->estimated_ns,
        .calls = wire->calls,
        .count = wire->count,
        .instances = wire->instances,
        .program = wire->program,
    };

    memcpy(cost.call, wire->call, sizeof cost.call);
    memcpy(cost.label, wire->label, sizeof cost.label);
    if (wire->pass[0] != '\0' || wire->subject == WIRE_OF_SHADER)
        memcpy(cost.pass, wire->pass, sizeof cost.pass);
    else if (wire->framebuffer != 0)
        snprintf(cost.pass, sizeof cost.pass, "framebuffer %u", wire->framebuffer);
    else
        snprintf(cost.pass, sizeof cost.pass, "window");
    if (module != NULL)
        symbols_describe(module, wire->offset, cost.site);
    stream_add_cost(stream, &cost);
}

static bool take_record(struct client *client, const union wire_record *record, uint64_t now_ns)
{
    const enum wire_type type = record->header.type;

    if (client->greeted == (type == WIRE_HELLO) || type == WIRE_SETTINGS)
        return refuse(client, "it sent a record out of turn");
    if (type == WIRE_HELLO) {
        greet(client, &record->hello, now_ns);
        return true;
    }
    if (type == WIRE_TEXT) {
        texts_add(&client->model->texts, &record->text);
        return true;
    }

    const size_t slot = stream_slot(client, record->header.stream);
    if (slot == client->stream_count) {
        /* The later records of a stream that we had no room for are passed over too. */
        if (type != WIRE_STREAM)
            return true;
        if (!open_stream(client, record->header.stream)) {
            notice("more than %d windows at once: the rest are not watched", STREAMS_MAX);
            return true;
        }
    }

    struct stream *const stream = client->streams[slot].stream;
    switch (type) {
    case WIRE_STREAM:
        stream->device = record->stream;
        break;
    case WIRE_FRAME:
        return add_frame(client, stream, &record->frame) ||
               refuse(client, "it sent frames out of order");
    case WIRE_GPU:
        stream_add_gpu(stream, record->gpu.index, record->gpu.gpu_ns);
        break;
    case WIRE_COST:
        add_cost(client, stream, &record->cost);
        break;
    case WIRE_SAMPLING:
        stream->sampling = record->sampling;
        stream->rankings.round = record->sampling.round;
        break;
    case WIRE_END:
        stream_end(stream, record->end.frames);
        client->streams[slot] = client->streams[--client->stream_count];
        break;
    default:
        break;
    }
    return true;
}

bool client_feed(struct client *client, const uint8_t *bytes, size_t length, uint64_t now_ns)
{
    while (length > 0) {
        /* A record that the last bytes left unfinished is completed in `partial`. */
        const size_t held = client->partial_length;
        const size_t room = sizeof client->partial - held;
        const size_t added = length < room ? length : room;
        union wire_record record;

        if (held > 0)
            memcpy(client->partial + held, bytes, added);
        switch (wire_decode(held > 0 ? client->partial : bytes, held + added, &record)) {
        case WIRE_INCOMPLETE:
            memcpy(client->partial + held, bytes, added);
            client->partial_length += added;
            return true;
        case WIRE_MALFORMED:
            return refuse(client, "what it sent is not a rendertop stream");
        case WIRE_OTHER_VERSION:
            notice(
                "a probe (pid %d) speaks version %u of the stream and this rendertop version %d: "
                "use the same release at both ends",
                client->peer_pid, record.hello.version, WIRE_VERSION);
            return false;
        case WIRE_OK:
            break;
        }
        if (!take_record(client, &record, now_ns))
            return false;
        client->partial_length = 0;
        bytes += record.header.size - held;
        length -= record.header.size - held;
    }
    return true;
}

void client_finish(struct client *client)
{
    while (client->stream_count > 0)
        stream_end(client->streams[--client->stream_count].stream, 0);
}
