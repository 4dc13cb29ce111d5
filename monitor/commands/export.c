/* rendertop export: a capture in the layout of a recording, of MangoHud, or of Chrome's traces. */
#include "monitor/commands/commands.h"
#include "monitor/escape.h"
#include "monitor/memory.h"
#include "monitor/model/cause.h"
#include "monitor/model/series.h"
#include "monitor/notice.h"
#include "monitor/outputs/json.h"
#include "monitor/sources/capture.h"

#include <stdlib.h>
#include <string.h>

#define FPS_DECIMALS 6
#define FPS_SCALE 1000000

struct exported {
    const struct stream *stream;
    unsigned number;
    uint64_t cpu_free_ns; /* where the last slice of each track ends */
    uint64_t gpu_free_ns;
    struct series intervals;
    struct series ends;
};

struct exporter {
    enum export_format format;
    struct exported streams[CAPTURE_STREAMS_MAX];
    unsigned count;
};

/* Not before there is a frame or the whole file is read: a file that is refused gives no output. */
static void write_opening(enum export_format format)
{
    char line[ROW_SIZE];

    if (format == EXPORT_CSV)
        fwrite(line, 1, row_header(line), stdout);
    if (format == EXPORT_TRACE)
        fputs("{\"displayTimeUnit\":\"ms\",\"traceEvents\":[", stdout);
}

enum track {
    TRACK_CPU = 1,
    TRACK_GPU,
};

static unsigned thread_of(const struct exported *to, enum track track)
{
    return 2 * to->number + track;
}

static void name_tracks(const struct exported *to)
{
    const struct stream *const stream = to->stream;
    struct json_object *const name = json_new_text(stream->name);

    printf("%s\n{\"ph\":\"M\",\"pid\":%u,\"name\":\"process_name\",\"args\":{\"name\":%s}}",
           to->number > 0 ? "," : "", stream->pid, json_object_to_json_string(name));
    for (enum track track = TRACK_CPU; track <= TRACK_GPU; track++)
        printf(",\n{\"ph\":\"M\",\"pid\":%u,\"tid\":%u,\"name\":\"thread_name\","
               "\"args\":{\"name\":\"%s, surface %u\"}}",
               stream->pid, thread_of(to, track), track == TRACK_CPU ? "CPU" : "GPU",
               stream->surface);
    json_object_put(name);
}

static char *put_member(char *out, const char *opening, uint64_t value, unsigned decimals)
{
    return row_put_number(stpcpy(out, opening), (int64_t)value, decimals);
}

/* The event is left open for more members. Times are microseconds, and must not be negative. */
static char *open_slice(char *out, const struct exported *to, enum track track, const char *name,
                        uint64_t start_ns, uint64_t length_ns)
{
    out = stpcpy(stpcpy(out, ",\n{\"ph\":\"X\",\"name\":\""), name);
    out = put_member(out, "\",\"pid\":", to->stream->pid, 0);
    out = put_member(out, ",\"tid\":", thread_of(to, track), 0);
    out = put_member(out, ",\"ts\":", start_ns - LAYOUT_ORIGIN_NS, 3);
    return put_member(out, ",\"dur\":", length_ns, 3);
}

static void write_slices(struct exported *to, const struct frame *frame)
{
    static const char frame_argument[] = ",\"args\":{\"frame\":";
    char cause[CAUSE_TEXT_SIZE];
    char events[ROW_SIZE];

    if (frame->interval_ns == NS_UNKNOWN)
        return;

    /* Times in a file are rounded, and a viewer drops slices that overlap. */
    const uint64_t start_ns =
        max_u64(frame->end_ns - min_u64(frame->interval_ns, frame->end_ns), to->cpu_free_ns);
    char *end = open_slice(events, to, TRACK_CPU, frame->dropped ? "dropped frame" : "frame",
                           start_ns, frame->interval_ns);
    to->cpu_free_ns = start_ns + frame->interval_ns;
    end = put_member(end, frame_argument, frame->index, 0);
    if (frame->dropped)
        end += sprintf(end, ",\"missed\":%u,\"cause\":\"%s\"", frame->missed,
                       cause_describe(frame, cause));
    end = stpcpy(end, "}}");
    if (frame->present_ns != NS_UNKNOWN)
        end = stpcpy(open_slice(end, to, TRACK_CPU, "present", to->cpu_free_ns - frame->present_ns,
                                frame->present_ns),
                     "}");

    /* A capture has the length of the GPU's work, but not its start: this is the earliest. */
    if (frame->gpu_ns != NS_UNKNOWN) {
        const uint64_t gpu_start_ns = max_u64(start_ns, to->gpu_free_ns);

        to->gpu_free_ns = gpu_start_ns + frame->gpu_ns;
        end = open_slice(end, to, TRACK_GPU, "gpu", gpu_start_ns, frame->gpu_ns);
        end = stpcpy(put_member(end, frame_argument, frame->index, 0), "}}");
    }
    fwrite(events, 1, (size_t)(end - events), stdout);
}

static void take_frame(void *data, struct capture_stream *from, const struct frame *frame)
{
    struct exporter *const exporter = data;
    char line[ROW_SIZE];

    if (from->data == NULL) {
        from->data = &exporter->streams[exporter->count];
        exporter->streams[exporter->count] = (struct exported){
            .stream = from->stream, .number = exporter->count, .cpu_free_ns = LAYOUT_ORIGIN_NS};
        if (exporter->count++ == 0)
            write_opening(exporter->format);
        if (exporter->format == EXPORT_TRACE)
            name_tracks(from->data);
    }

    struct exported *const to = from->data;
    if (exporter->format == EXPORT_CSV) {
        fwrite(line, 1, row_format(line, from->stream, frame, LAYOUT_ORIGIN_NS), stdout);
    } else if (exporter->format == EXPORT_TRACE) {
        write_slices(to, frame);
    } else if (frame->interval_ns != NS_UNKNOWN && frame->interval_ns > 0) {
        series_add(&to->intervals, frame->interval_ns);
        series_add(&to->ends, frame->end_ns);
    }
}

/* The tools that read this split at every comma, and know nothing of quotes. */
static void write_fact(const char *bytes)
{
    char *const text = memory_check(escape_as_utf8(bytes));

    for (const char *at = text + strspn(text, FORMULA_STARTS " "); *at != '\0'; at++)
        if (*at != ',' && *at != '"')
            putchar(*at);
    fputs(bytes[0] != '\0' ? "," : "unknown,", stdout);
    free(text);
}

/* The layout has room for one stream, which is only known once all have been read. */
static void write_mangohud(const struct exporter *exporter)
{
    const struct exported *to = &exporter->streams[0];
    char name[ESCAPED_SIZE];

    for (unsigned i = 1; i < exporter->count; i++)
        if (exporter->streams[i].intervals.count > to->intervals.count)
            to = &exporter->streams[i];
    if (exporter->count > 1)
        notice("of %u streams, this is %s (%u:%u), which has most frames; --stream picks another",
               exporter->count, escape_for_terminal(to->stream->name, name), to->stream->pid,
               to->stream->surface);

    /* The size of memory has to be a number. */
    fputs("os,cpu,gpu,ram,kernel,driver,cpuscheduler\nunknown,unknown,", stdout);
    write_fact(to->stream != NULL ? to->stream->device.renderer : "");
    fputs("0,unknown,", stdout);
    write_fact(to->stream != NULL ? to->stream->device.api : "");
    fputs("unknown\nfps,frametime,elapsed\n", stdout);
    for (size_t i = 0; i < to->intervals.count; i++) {
        const uint64_t ns = to->intervals.values[i];
        char line[ROW_SIZE];
        char *end = put_member(line, "", (FPS_SCALE * NS_PER_S + ns / 2) / ns, FPS_DECIMALS);

        end = put_member(end, ",", ns, 6);
        end = put_member(end, ",",
                         to->ends.values[i] - to->ends.values[0] + to->intervals.values[0], 0);
        *end++ = '\n';
        fwrite(line, 1, (size_t)(end - line), stdout);
    }
}

int export(const struct options *options)
{
    struct exporter *const exporter = memory_new(sizeof *exporter);

    exporter->format = options->export_format;

    struct capture *const capture =
        capture_read(options->files[0], options, (struct capture_sink){take_frame, NULL, exporter});
    const int status = capture != NULL ? 0 : EXIT_TROUBLE;
    if (capture != NULL && exporter->count == 0)
        write_opening(exporter->format);
    if (capture != NULL && exporter->format == EXPORT_TRACE)
        puts("\n]}");
    if (capture != NULL && exporter->format == EXPORT_MANGOHUD)
        write_mangohud(exporter);
    for (unsigned i = 0; i < exporter->count; i++) {
        series_clear(&exporter->streams[i].intervals);
        series_clear(&exporter->streams[i].ends);
    }
    capture_free(capture);
    free(exporter);
    return status;
}
