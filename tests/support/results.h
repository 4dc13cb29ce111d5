/* Reads back what rendertop wrote, as strictly as the manual describes it. */
#pragma once

#include <json-c/json.h>
#include <stddef.h>

#define RECORDING_HEADER                                                                           \
    "frame,time_s,pid,surface,interval_ms,fps,cpu_ms,present_ms,gpu_ms,draws,budget_ms,dropped,"   \
    "missed,cause,cause_ms,budget_source,swap_interval,display,shown_ms,busy_ms,compile_ms,"       \
    "compile_call,compile_call_ms,upload_ms,upload_call,upload_call_ms,sync_ms,sync_call,"         \
    "sync_call_ms,acquire_ms,acquire_call,acquire_call_ms\n"

/* An empty cell is NaN, or "". */
struct row {
    double frame, time_s, pid, surface, interval_ms, fps, cpu_ms, present_ms, gpu_ms, draws,
        budget_ms, dropped, missed, cause_ms, swap_interval, shown_ms, busy_ms, compile_ms,
        compile_call_ms, upload_ms, upload_call_ms, sync_ms, sync_call_ms, acquire_ms,
        acquire_call_ms;
    const char *cause, *budget_source, *display, *compile_call, *upload_call, *sync_call,
        *acquire_call;
};

struct recording {
    size_t count;
    struct row *rows;
};

/* Fails the test unless the file is the header and whole rows. */
struct recording read_recording(const char *path);

/* The rows of one stream. */
struct recording rows_of(struct recording recording, unsigned surface);

size_t count_gpu_times(struct recording recording);

/* Fails the test unless there are exactly so many rows, numbered from 0. */
void assert_frames(struct recording recording, size_t count);

/* Fails the test unless the text starts with valid JSON in UTF-8. */
struct json_object *parse_json(const char *text);

/* The last line of --json. */
struct json_object *last_sample(const char *out);

/* By JSON pointer. They fail the test if there is no such member; null is NaN or NULL. */
double number_at(struct json_object *root, const char *pointer);
const char *text_at(struct json_object *root, const char *pointer);
size_t length_at(struct json_object *root, const char *pointer);
