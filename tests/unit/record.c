/* Writing a recording, on a scripted clock. */
#include "monitor/outputs/record.h"
#include "monitor/notice.h"
#include "monitor/outputs/row.h"
#include "tests/support/feed.h"
#include "tests/support/results.h"
#include "tests/support/shell.h"
#include "tests/support/test.h"

#include <signal.h>
#include <string.h>
#include <sys/resource.h>

static struct record record;

/* The feed's first frame settles before the recording begins, so rows start at frame 1. */
static struct feed *start_recording(void)
{
    struct feed *const feed = feed_start(60);

    ck_assert(
        record_open(&record, "r.csv", false, meta_new("r.csv", &feed->model.settings, NULL, 1)));
    record_begin(&record, &feed->model);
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
                           ",,,21.000,glTexImage2D,19.500,0.700,glFinish,0.600\n");
    first.end_ns = NS_PER_S;
    first.budget.ns = NS_PER_MS;
    line[row_format(line, stream, &first, 2 * NS_PER_S)] = '\0';
    ck_assert_str_eq(line, "0,-1.000000,42,0,,,,,,,1.000000,0,0,,,assumed,,,,,,,,,,,,,\n");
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
