/* The stream, from the probe's outbox to the monitor's decoder. */
#include "ipc/address.h"
#include "ipc/outbox.h"
#include "monitor/notice.h"
#include "monitor/sources/client.h"
#include "tests/support/test.h"

#include <string.h>
#include <unistd.h>

#define FRAMES 200
#define PID 42

static struct model model = {
    .settings = {.budget = {60, BUDGET_ASSUMED}, .window_count = 1, .windows_ns = {NS_PER_S}}};
static struct client client = {.model = &model, .peer_pid = PID};
static struct outbox outbox;

static const struct wire_hello hello = {
    {WIRE_HELLO, sizeof hello, 0}, WIRE_MAGIC, WIRE_VERSION, NS_PER_S, PID, 0, "game"};

static struct wire_frame frame_number(uint64_t index)
{
    return (struct wire_frame){WIRE_HEADER(WIRE_FRAME, frame, 7),
                               index,
                               NS_PER_S + index * 5 * NS_PER_MS,
                               index > 0 ? 5 * NS_PER_MS : NS_UNKNOWN,
                               NS_PER_MS,
                               NS_UNKNOWN,
                               3,
                               1};
}

/* Leaves a whole conversation at the start of the outbox. */
static void converse(void)
{
    const struct wire_stream stream = {.header = WIRE_HEADER(WIRE_STREAM, stream, 7)};
    const struct wire_display display = {WIRE_HEADER(WIRE_DISPLAY, display, 7), .width = 640,
                                         .height = 480, .swap_interval = 1, .feedback = 1};
    const struct wire_end end = {WIRE_HEADER(WIRE_END, end, 7), .frames = FRAMES};

    notice_hold(true);
    outbox_clear(&outbox);
    outbox_put(&outbox, &hello.header, 0);
    outbox_put(&outbox, &stream.header, 0);
    outbox_put(&outbox, &display.header, 0);
    for (uint64_t i = 0; i < FRAMES; i++) {
        const struct wire_frame frame = frame_number(i);
        const struct wire_gpu gpu = {WIRE_HEADER(WIRE_GPU, gpu, 7), i, 2 * NS_PER_MS};
        const struct wire_cost draw = {WIRE_HEADER(WIRE_COST, cost, 7), .key = i % 5, .gpu_ns = i};
        const struct wire_stall stall = {WIRE_HEADER(WIRE_STALL, stall, 7),
                                         i,
                                         2 * NS_PER_MS,
                                         NS_PER_MS,
                                         WIRE_STALL_SYNC,
                                         0,
                                         "glFinish"};
        const struct wire_shown shown = {WIRE_HEADER(WIRE_SHOWN, shown, 7), i,
                                         frame.end_ns + NS_PER_MS, 5 * NS_PER_MS};

        outbox_put(&outbox, &stall.header, 0);
        outbox_put(&outbox, &frame.header, 0);
        outbox_put(&outbox, &shown.header, 0);
        outbox_put(&outbox, &draw.header, 0);
        outbox_put(&outbox, &gpu.header, 0);
    }
    outbox_put(&outbox, &end.header, 0);
}

static bool feed_in_pieces(uint64_t *seed, size_t longest)
{
    for (size_t at = 0, piece; at < outbox.length; at += piece) {
        piece = 1 + random_below(seed, longest);
        piece = piece < outbox.length - at ? piece : outbox.length - at;
        if (!client_feed(&client, outbox.bytes + at, piece, 500 * NS_PER_S))
            return false;
    }
    return true;
}

TEST_EACH(records_survive_any_division_into_reads, 8)
{
    uint64_t seed = index;

    converse();
    ck_assert(feed_in_pieces(&seed, (size_t)1 << (2 * index)));
    model_sample(&model, 2 * NS_PER_S, true);

    const struct stream *const stream = model.sample.streams[0];
    ck_assert(stream->ended);
    ck_assert_str_eq(stream->name, "game");
    ck_assert_uint_eq(stream->lost, 0);
    ck_assert_uint_eq(stream->rankings.of[WIRE_OF_DRAW].count, 5);
    ck_assert_double_eq(stream->all.value[METRIC_FRAMES], FRAMES);
    ck_assert_double_eq_tol(stream->all.value[METRIC_FPS], 200, 1e-9);
    ck_assert_double_eq_tol(stream->all.value[METRIC_GPU_MS], 2, 1e-9);
    ck_assert_double_eq_tol(stream->all.value[METRIC_CPU_MS], 4, 1e-9);
    ck_assert_uint_eq(model.origin_ns, NS_PER_S);
    ck_assert_uint_eq(stream->budget.ns, 5 * NS_PER_MS);
    ck_assert_uint_eq(stream->display.width, 640);
    ck_assert_uint_eq(stream->feedback.shown, FRAMES);
    ck_assert_str_eq(call_name(stream->latest.calls[WIRE_STALL_SYNC]), "glFinish");
}

TEST(a_stream_with_another_frame_end_than_was_asked_for_is_passed_over)
{
    uint64_t seed = 1;

    converse();
    client.frame_end = WIRE_BOUNDARY_FLUSH;
    ck_assert(feed_in_pieces(&seed, 1000));
    ck_assert_uint_eq(model.stream_count, 0);
}

TEST(a_remote_probes_times_are_moved_to_our_clock)
{
    uint64_t seed = 1;

    converse();
    client.peer_pid = PID + 1;
    ck_assert(feed_in_pieces(&seed, 1000));
    ck_assert_uint_eq(model.origin_ns, 500 * NS_PER_S);
}

TEST_EACH(damaged_streams_are_refused_or_stay_consistent, 4)
{
    uint64_t seed = index;
    unsigned refused = 0;

    for (int round = 0; round < 200; round++) {
        converse();
        for (uint64_t damage = 1 + random_below(&seed, 8); damage > 0; damage--)
            outbox.bytes[random_below(&seed, outbox.length)] = (uint8_t)random_next(&seed);
        /* The client is not local, so that a damaged record can't lead to some X server. */
        client = (struct client){.model = &model};
        refused += !feed_in_pieces(&seed, 5000);
        client_finish(&client);
        model_sample(&model, 501 * NS_PER_S, true);
        for (size_t i = 0; i < model.sample.stream_count; i++) {
            ck_assert_uint_eq(model.sample.streams[i]->settled,
                              model.sample.streams[i]->run.sums.frames);
            ck_assert_uint_le(model.sample.streams[i]->settled, FRAMES);
        }
        model_clear(&model);
    }
    ck_assert_uint_gt(refused, 0);
    ck_assert_uint_lt(refused, 200);
}

TEST(another_version_is_named_whatever_its_hello_looks_like)
{
    struct wire_hello other = hello;

    notice_hold(true);
    other.version = 9;
    other.header.size = 4000;
    ck_assert(!client_feed(&client, (const uint8_t *)&other, 16, 0));
    assert_contains(notice_latest(), "version 9");
}

TEST(a_frame_before_the_hello_is_refused)
{
    const struct wire_frame frame = frame_number(0);

    notice_hold(true);
    ck_assert(!client_feed(&client, (const uint8_t *)&frame, sizeof frame, 0));
    assert_contains(notice_latest(), "out of turn");
}

TEST(impossible_records_are_malformed)
{
    struct wire_frame frame = frame_number(1);
    struct wire_hello endless = hello;
    union wire_record record;

    frame.present_ns = frame.interval_ns + 1;
    ck_assert_int_eq(wire_decode((const uint8_t *)&frame, sizeof frame, &record), WIRE_MALFORMED);
    frame = frame_number(1);
    frame.header.size = UINT16_MAX;
    ck_assert_int_eq(wire_decode((const uint8_t *)&frame, sizeof frame, &record), WIRE_MALFORMED);
    memset(endless.name, 'x', sizeof endless.name);
    ck_assert_int_eq(wire_decode((const uint8_t *)&endless, sizeof endless, &record),
                     WIRE_MALFORMED);
}

TEST(long_text_is_cut_to_its_field)
{
    char field[4];

    wire_set_text(field, sizeof field, "abcdef", SIZE_MAX);
    ck_assert_str_eq(field, "abc");
    wire_set_text(field, sizeof field, "abcdef", 2);
    ck_assert_str_eq(field, "ab");
}

TEST(a_slow_reader_gets_whole_records_in_order_and_never_blocks_us)
{
    int ends[2];
    uint64_t seed = 1;
    uint64_t queued = 0;
    uint64_t received = 0;
    unsigned refusals = 0;

    ck_assert_int_eq(socketpair(AF_UNIX, SOCK_STREAM, 0, ends), 0);
    while (received < 100000) {
        struct wire_frame frame = frame_number(queued);

        for (; outbox_put(&outbox, &frame.header, 0); frame = frame_number(queued))
            queued++;
        ck_assert(outbox_send(&outbox, ends[0]));
        refusals += outbox.length > 0;
        for (uint64_t count = random_below(&seed, 500); count > 0; count--) {
            const struct wire_frame expected = frame_number(received++);

            if (recv(ends[1], &frame, sizeof frame, MSG_WAITALL) != sizeof frame ||
                memcmp(&frame, &expected, sizeof frame) != 0)
                ck_abort_msg("record %d is damaged", (int)received);
        }
    }
    ck_assert_uint_gt(refusals, 0);
    close(ends[1]);
    ck_assert(!outbox_send(&outbox, ends[0]));
}

TEST(the_ends_of_streams_outlast_a_backlog_wherever_a_send_has_stopped)
{
    static uint8_t bytes[OUTBOX_SIZE];
    const struct wire_end end = {WIRE_HEADER(WIRE_END, end, 1), .frames = 7};
    const struct wire_frame frame = frame_number(1);

    for (uint64_t seed = 0; seed < 40; seed++) {
        int ends[2];
        uint64_t state = seed;
        size_t received = 0;

        outbox_clear(&outbox);
        ck_assert_int_eq(socketpair(AF_UNIX, SOCK_STREAM, 0, ends), 0);
        setsockopt(ends[0], SOL_SOCKET, SO_SNDBUF, &(int){(int)random_below(&state, 99999)},
                   sizeof(int));
        for (uint64_t sends = 1 + random_below(&state, 20); sends > 0; sends--) {
            while (outbox_put(&outbox, &frame.header, sizeof end))
                continue;
            ck_assert(outbox_send(&outbox, ends[0]));
            received += (size_t)recv(ends[1], bytes, sizeof bytes, 0);
        }
        ck_assert(outbox_put(&outbox, &end.header, 0));
        ck_assert(outbox_put(&outbox, &frame.header, 0));
        outbox_keep_ends(&outbox);
        ck_assert(outbox_send(&outbox, ends[0]));

        const size_t rest = (sizeof frame - received % sizeof frame) % sizeof frame;
        ck_assert_uint_eq((size_t)recv(ends[1], bytes, sizeof bytes, 0), rest + sizeof end);
        ck_assert_mem_eq(bytes, (const uint8_t *)(&frame + 1) - rest, rest);
        ck_assert_mem_eq(bytes + rest, &end, sizeof end);
        close(ends[0]);
        close(ends[1]);
    }
}

TEST(addresses_are_paths_or_abstract_names_of_limited_length)
{
    char text[ADDRESS_TEXT_SIZE + 1] = {0};
    struct address address;

    ck_assert(address_parse("@name", &address));
    ck_assert_mem_eq(address.name.sun_path, "\0name", 5);
    ck_assert(!address_parse("@", &address));
    ck_assert(!address_parse("", &address));
    memset(text, 'x', ADDRESS_TEXT_SIZE - 1);
    ck_assert(address_parse(text, &address));
    text[ADDRESS_TEXT_SIZE - 1] = 'x';
    ck_assert(!address_parse(text, &address));
}
