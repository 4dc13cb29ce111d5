/* Writing a recording, on a scripted clock. */
#include "monitor/outputs/record.h"
#include "monitor/notice.h"
#include "monitor/outputs/row.h"
#include "tests/support/feed.h"
#include "tests/support/results.h"
#include "tests/support/shell.h"
#include "tests/support/test.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

static struct record record;

static void begin(struct feed *feed)
{
    ck_assert(
        record_open(&record, "r.csv", false, meta_new("r.csv", &feed->model.settings, NULL, 1)));
    record_begin(&record, &feed->model);
}

/* The feed's first frame settles before the recording begins, so rows start at frame 1. */
static struct feed *start_recording(void)
{
    struct feed *const feed = feed_start(60);

    begin(feed);
    return feed;
}

static void flush_after(struct feed *feed, uint64_t ms)
{
    model_advance(&feed->model, feed->now_ns + ms * NS_PER_MS);
    record_flush(&record, feed->now_ns + ms * NS_PER_MS);
}

static struct frame full_frame(void)
{
    return (struct frame){
        .index = 12,
        .end_ns = 3500 * NS_PER_MS,
        .interval_ns = 40 * NS_PER_MS,
        .present_ns = 1500,
        .gpu_ns = 999,
        .shown_after_ns = -250,
        .budget = {33333333, BUDGET_DETECTED, 2},
        .stalls = {{0}, {21000, 19500}, {700, 600}},
        .busy_us = 30001,
        .cause_us = 21000,
        .draws = 7,
        .missed = 1,
        .calls = {0, call_number("glTexImage2D", 12), call_number("glFinish", 8)},
        .cause = CAUSE_UPLOAD,
        .fate = FATE_LATE,
        .dropped = true,
    };
}

TEST(a_row_has_every_column_in_its_unit)
{
    const struct stream *const stream = feed_start(60)->stream;
    const struct frame frame = full_frame();
    struct frame first = frame_blank();
    char line[ROW_SIZE];

    line[row_format(line, stream, &frame, 2 * NS_PER_S)] = '\0';
    ck_assert_str_eq(line, "12,1.500000,42,0,40.000000,25.000,39.998500,0.001500,0.000999,7,"
                           "33.333333,1,1,upload,21.000,detected,2,late,-0.000250,30.001,"
                           ",,,21.000,glTexImage2D,19.500,0.700,glFinish,0.600,,,\n");
    first.end_ns = NS_PER_S;
    first.budget.ns = NS_PER_MS;
    line[row_format(line, stream, &first, 2 * NS_PER_S)] = '\0';
    ck_assert_str_eq(line, "0,-1.000000,42,0,,,,,,,1.000000,0,0,,,assumed,,,,,,,,,,,,,,,,\n");
}

static struct frame read_back(char *line)
{
    struct frame frame = frame_blank();

    for (size_t column = 0; column < COLUMN_COUNT; column++) {
        const char *const cell = strsep(&line, ",\n");

        if (column >= COLUMN_BUDGET && cell[0] != '\0')
            ck_assert(row_set_cell(&frame, column, cell, strtod(cell, NULL)));
    }
    return frame;
}

TEST_EACH(a_recorded_frame_keeps_its_verdict_unless_a_rate_is_given, 2)
{
    struct feed *const feed = feed_start(index == 0 ? 0 : 40);
    const struct frame written = full_frame();
    char line[ROW_SIZE];
    char text[CAUSE_TEXT_SIZE];

    line[row_format(line, feed->stream, &written, 0)] = '\0';

    struct frame frame = read_back(line);
    frame.interval_ns = written.interval_ns;
    frame.present_ns = written.present_ns;
    feed_add(feed, frame);
    stream_end(feed->stream, 0);
    frame = feed->settled[1];
    ck_assert_mem_eq(frame.stalls, written.stalls, sizeof frame.stalls);
    ck_assert_int_eq(frame.shown_after_ns, written.shown_after_ns);
    ck_assert_uint_eq(frame.busy_us, written.busy_us);
    ck_assert_uint_eq(frame.budget.ns, index == 0 ? written.budget.ns : 50 * NS_PER_MS);
    ck_assert_uint_eq(frame.missed, index == 0);
    ck_assert_int_eq(frame.fate, index == 0 ? FATE_LATE : FATE_SHOWN);
    ck_assert_str_eq(cause_describe(&frame, text),
                     index == 0 ? "upload (20 ms in glTexImage2D)" : "");
}

TEST(cells_that_no_frame_can_have_are_refused)
{
    struct frame frame = frame_blank();

    ck_assert(!row_set_cell(&frame, COLUMN_BUDGET, "", 0));
    ck_assert(!row_set_cell(&frame, COLUMN_BUDGET, "", 1e30));
    ck_assert(!row_set_cell(&frame, COLUMN_DROPPED, "", 2));
    ck_assert(!row_set_cell(&frame, COLUMN_MISSED, "", -1));
    ck_assert(!row_set_cell(&frame, COLUMN_CAUSE, "weather", 0));
    ck_assert(!row_set_cell(&frame, COLUMN_SWAP_INTERVAL, "", 255));
    ck_assert_uint_eq(call_number("=cmd()", 6), 0);
}

TEST(a_recording_can_start_and_stop_while_frames_go_on)
{
    struct feed *const feed = feed_start(60);

    feed_frames(feed, 100, 5);
    begin(feed);
    feed_frames(feed, 10, 5);
    feed_frame(feed, 5, true);
    ck_assert(record_close(&record));
    feed_frames(feed, 10, 5);
    stream_end(feed->stream, 0);

    const struct recording recording = read_recording("r.csv");
    ck_assert_uint_eq(recording.count, 11);
    ck_assert_double_eq(recording.rows[0].frame, 101);
    ck_assert_uint_eq(length_at(parse_json(read_text("r.meta.json")), "/streams"), 1);
}

/* Starts a run with a tentative stream of 10 ms frames, each with a sample. */
static struct feed *start_tentative(size_t frames)
{
    struct feed *const feed = feed_start(60);

    model_clear(&feed->model);
    feed->model.streams_opened = 0;
    feed->next_index = 0;
    feed->stream = model_open_stream(&feed->model, 42, "loading");
    feed->stream->device.tentative = 1;
    begin(feed);
    for (size_t i = 0; i < frames; i++) {
        feed_frame(feed, 10, false);
        stream_add_cost(feed->stream, &(struct cost){.key = 1, .frame = i});
    }
    flush_after(feed, 600);
    ck_assert_uint_eq(read_recording("r.csv").count, frames);
    return feed;
}

TEST(a_withdrawn_stream_leaves_nothing_behind)
{
    struct feed *const feed = start_tentative(500);

    feed_sample(feed, 600);
    model_withdraw_stream(&feed->model, feed->stream, 500);
    ck_assert_uint_eq(feed->model.sample.stream_count, 0);
    feed->next_index = 0;
    feed->stream = model_open_stream(&feed->model, 42, "game");
    feed_frames(feed, 3, 10);
    stream_end(feed->stream, 0);
    ck_assert(record_close(&record));

    const struct recording recording = read_recording("r.csv");
    struct json_object *const meta = parse_json(read_text("r.meta.json"));
    assert_frames(rows_of(recording, 0), 3);
    ck_assert_uint_eq(recording.count, 3);
    ck_assert_double_eq(recording.rows[0].time_s, 0);
    ck_assert_uint_eq(count_lines(read_text("r.draws.csv")), 1);
    ck_assert_uint_eq(length_at(meta, "/streams"), 1);
    ck_assert_str_eq(text_at(meta, "/streams/0/name"), "game");
}

TEST_EACH(a_tentative_stream_that_ends_or_grows_old_is_kept_whole, 3)
{
    const size_t frames = index == 2 ? 3100 : 500;
    struct feed *const feed = start_tentative(frames);

    if (index == 0)
        stream_end(feed->stream, 0);
    else if (index == 2)
        model_withdraw_stream(&feed->model, feed->stream, frames);
    ck_assert(record_close(&record));
    assert_frames(read_recording("r.csv"), frames);
    ck_assert_uint_eq(count_lines(read_text("r.draws.csv")), 1 + frames);
}

TEST(a_frame_that_waits_for_the_gpu_is_written_and_later_completed)
{
    struct feed *const feed = start_recording();
    const uint64_t slow = feed_frame(feed, 10, true);

    feed_frame(feed, 10, true);
    flush_after(feed, 600);
    ck_assert_uint_eq(read_recording("r.csv").count, 2);
    ck_assert_uint_eq(count_gpu_times(read_recording("r.csv")), 0);

    stream_add_gpu(feed->stream, slow, 3 * NS_PER_S);
    flush_after(feed, 3000);
    ck_assert_uint_eq(read_recording("r.csv").count, 2);
    ck_assert_double_eq(read_recording("r.csv").rows[0].gpu_ms, 3000);

    stream_end(feed->stream, 0);
    ck_assert(record_close(&record));
    ck_assert_uint_eq(read_recording("r.csv").count, 2);
}

TEST_EACH(at_any_moment_the_file_lacks_less_than_a_second, 4)
{
    static uint64_t ends_ns[1000];
    struct feed *const feed = start_recording();
    uint64_t seed = index;
    uint64_t flush_ns = feed->now_ns;
    size_t due = 0;

    for (size_t i = 0; i < COUNT_OF(ends_ns) / 4; i++) {
        const uint64_t interval_ms =
            random_below(&seed, 10) == 0 ? 1500 : 10 + random_below(&seed, 14);

        for (; flush_ns < feed->now_ns + interval_ms * NS_PER_MS; flush_ns += RECORD_PERIOD_NS) {
            flush_after(feed, (flush_ns - feed->now_ns) / NS_PER_MS);
            /* The worst moment to be killed is just before the next write. */
            while (due < i && ends_ns[due] + NS_PER_S <= flush_ns + RECORD_PERIOD_NS)
                due++;
            ck_assert_uint_ge(read_recording("r.csv").count, due);
        }

        const uint64_t frame = feed_frame(feed, (double)interval_ms, true);
        ends_ns[i] = feed->now_ns;
        if (frame > 3)
            stream_add_gpu(feed->stream, frame - 3, NS_PER_MS);
    }
    stream_end(feed->stream, 0);
    ck_assert(record_close(&record));
    ck_assert_uint_eq(read_recording("r.csv").count, 250);
    ck_assert_uint_eq(count_gpu_times(read_recording("r.csv")), 247);
}

TEST(a_full_disk_leaves_whole_rows_and_names_the_file)
{
    struct feed *const feed = start_recording();
    struct rlimit limit;

    notice_hold(true);
    signal(SIGXFSZ, SIG_IGN);
    getrlimit(RLIMIT_FSIZE, &limit);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){5000, limit.rlim_max});
    feed_frames(feed, 500, 5);
    flush_after(feed, 0);
    setrlimit(RLIMIT_FSIZE, &limit);
    feed_frames(feed, 500, 5);
    stream_end(feed->stream, 0);

    ck_assert(!record_close(&record));
    assert_contains(notice_latest(), "cannot write r.csv: File too large");
    ck_assert_uint_gt(read_recording("r.csv").count, 0);
    ck_assert_uint_le(strlen(read_text("r.csv")), 5000);
    ck_assert_uint_gt(strlen(read_text("r.csv")), 5000 - strlen(RECORDING_HEADER));
    ck_assert_str_eq(text_at(parse_json(read_text("r.meta.json")), "/complete"), "false");
}
