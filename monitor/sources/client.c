#include "monitor/sources/client.h"

#include "monitor/escape.h"
#include "monitor/notice.h"
#include "monitor/sources/symbols.h"

#include <stdio.h>
#include <string.h>

/* How long a stream's first verdicts wait to learn the refresh rate. */
#define REFRESH_PATIENCE_NS (400 * NS_PER_MS)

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
    stream->local = client_is_local(client);
    client->streams[client->stream_count++] =
        (struct client_stream){id, stream, SWAP_INTERVAL_UNKNOWN, NULL};
    return true;
}

/* Frames reach us late, so a change of rate waits for the first frame that came after it. */
static void follow_window(const struct client_stream *entry, uint64_t frame_ns)
{
    struct display *const display = &entry->stream->display;
    struct randr_answer answer;

    if (entry->window == NULL || !randr_take(entry->window, frame_ns, &answer))
        return;
    stream_set_refresh(entry->stream, answer.refresh_ns);
    display->variable = answer.variable;
    if (answer.width != 0) {
        display->width = answer.width;
        display->height = answer.height;
    }
}

static void close_stream(struct client *client, struct client_stream *entry,
                         const struct wire_end *end)
{
    follow_window(entry, UINT64_MAX);
    randr_release(entry->window);
    if (end->withdrawn != 0)
        model_withdraw_stream(client->model, entry->stream, end->frames);
    else
        stream_end(entry->stream, end->frames);
    *entry = client->streams[--client->stream_count];
}

static void set_display(struct client_stream *entry, const struct wire_display *wire,
                        uint64_t now_ns)
{
    struct stream *const stream = entry->stream;
    struct display *const display = &stream->display;

    /* Another machine's or container's display number would name the wrong server. */
    if (entry->window == NULL && wire->x_window != 0 && stream->local)
        entry->window = randr_watch(wire->x_display, wire->x_window, wire->x_authority);
    if ((entry->window != NULL || wire->feedback != 0) && stream->ring.end == 0 &&
        stream->settings->budget.source < BUDGET_DETECTED)
        display->awaited_ns = now_ns + REFRESH_PATIENCE_NS;
    if (wire->width != 0) {
        display->width = wire->width;
        display->height = wire->height;
    }
    display->tells_fates = wire->feedback != 0;
    memcpy(display->present_mode, wire->present_mode, sizeof display->present_mode);
    entry->swap_interval = (uint8_t)wire->swap_interval;
}

static void add_fate(const struct client *client, struct stream *stream,
                     const struct wire_shown *wire)
{
    const bool shown = wire->shown_ns != NS_UNKNOWN;

    /* A display that turns to variable refresh keeps its highest rate. */
    if (shown) {
        stream->display.variable = wire->refresh_ns == 0;
        stream_set_refresh(stream, wire->refresh_ns != 0 ? (double)wire->refresh_ns
                                                         : stream->display.refresh_ns);
    }
    stream_add_fate(stream, wire->index,
                    shown ? wire->shown_ns + client->clock_offset_ns : NS_UNKNOWN);
}

static void add_stall(struct client *client, const struct wire_stall *wire)
{
    struct frame *const frame = &client->stalled;

    if (frame->index != wire->index || client->stalled_id != wire->header.stream)
        *frame = (struct frame){.index = wire->index};
    client->stalled_id = wire->header.stream;
    frame->stalls[wire->kind] = (struct stall){ns_to_us(wire->total_ns), ns_to_us(wire->call_ns)};
    frame->calls[wire->kind] = call_number(wire->call, strlen(wire->call));
}

static bool add_frame(struct client *client, const struct client_stream *entry,
                      const struct wire_frame *wire)
{
    const bool stalled = client->stalled_id == entry->id && client->stalled.index == wire->index;
    struct frame frame = stalled ? client->stalled : (struct frame){.index = wire->index};

    frame.end_ns = wire->end_ns + client->clock_offset_ns;
    frame.interval_ns = wire->interval_ns;
    frame.present_ns = wire->present_ns;
    frame.gpu_ns = NS_UNKNOWN;
    frame.budget.swap_interval = entry->swap_interval;
    frame.busy_us = ns_to_us(wire->busy_ns);
    frame.draws = wire->draws;
    frame.gpu_pending = wire->gpu_follows != 0;
    follow_window(entry, frame.end_ns);
    return (wire->end_ns >= client->hello.now_ns || client->clock_offset_ns == 0) &&
           model_add_frame(client->model, entry->stream, &frame);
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
        /*
         * Until it has our settings, a probe ends frames as it sees fit. The later records of such
         * a stream, or of one that we had no room for, are passed over too.
         */
        if (type != WIRE_STREAM || (client->frame_end != WIRE_BOUNDARY_AUTO &&
                                    client->frame_end != record->stream.frame_end))
            return true;
        if (!open_stream(client, record->header.stream)) {
            notice("more than %d windows at once: the rest are not watched", STREAMS_MAX);
            return true;
        }
    }

    struct client_stream *const entry = &client->streams[slot];
    struct stream *const stream = entry->stream;
    switch (type) {
    case WIRE_STREAM:
        stream->device = record->stream;
        break;
    case WIRE_FRAME:
        return add_frame(client, entry, &record->frame) ||
               refuse(client, "it sent frames out of order");
    case WIRE_GPU:
        stream_add_gpu(stream, record->gpu.index, record->gpu.gpu_ns);
        break;
    case WIRE_COST:
        if (record->cost.gone)
            rankings_retire(&stream->rankings, record->cost.key);
        else
            add_cost(client, stream, &record->cost);
        break;
    case WIRE_SAMPLING:
        stream->sampling = record->sampling;
        stream->rankings.round = record->sampling.round;
        break;
    case WIRE_STALL:
        add_stall(client, &record->stall);
        break;
    case WIRE_DISPLAY:
        set_display(entry, &record->display, now_ns);
        break;
    case WIRE_SHOWN:
        add_fate(client, stream, &record->shown);
        break;
    case WIRE_END:
        close_stream(client, entry, &record->end);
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

void client_poll(struct client *client)
{
    for (size_t i = 0; i < client->stream_count; i++)
        follow_window(&client->streams[i], UINT64_MAX);
}

void client_finish(struct client *client)
{
    while (client->stream_count > 0)
        close_stream(client, &client->streams[client->stream_count - 1], &(struct wire_end){0});
}
