#include "monitor/sources/layout.h"

#include <math.h>
#include <string.h>

/* A year for one frame, and far enough for times that count from 1970. */
#define LONGEST_NS 3.2e16
#define LATEST_NS 4e18
#define EARLIEST_NS (-0.5 * (double)LAYOUT_ORIGIN_NS)

/* The performance counter runs at 10 MHz on Windows 10 and later. */
#define QPC_TICK_NS 100

#define NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})

static int first_column(struct table *table, const char *const *names)
{
    int column = TABLE_NO_COLUMN;

    for (; column == TABLE_NO_COLUMN && *names != NULL; names++)
        column = table_column(table, *names);
    return column;
}

static void find_recording(struct layout *layout, struct table *table)
{
    int *const at = layout->at;

    for (enum column column = 0; column < COLUMN_COUNT; column++)
        at[column] = table_column(table, row_column_name(column));

    /* A verdict is ours only with all of these. Another tool's `dropped` can mean anything. */
    if (at[COLUMN_BUDGET] < 0 || at[COLUMN_DROPPED] < 0 || at[COLUMN_MISSED] < 0)
        at[COLUMN_DROPPED] = at[COLUMN_MISSED] = at[COLUMN_CAUSE] = TABLE_NO_COLUMN;
    layout->time_unit_ns = NS_PER_S;
}

/* PresentMon 1 and 2, OCAT, FrameView and CapFrameX. Their `Dropped` means "never displayed". */
static void find_presentmon(struct layout *layout, struct table *table)
{
    static const struct {
        const char *name;
        double unit_ns;
    } clocks[] = {{"TimeInSeconds", 1e9},
                  {"TimeInMs", 1e6},
                  {"CPUStartTime", 1e6},
                  {"TimeInQPC", QPC_TICK_NS},
                  {"CPUStartQPC", QPC_TICK_NS}};
    int *const at = layout->at;

    layout->kind = LAYOUT_PRESENTMON;
    layout->times_presents_from_start = table_column(table, "MsBetweenPresents") >= 0;
    layout->name_at = table_column(table, "Application");
    layout->api_at = first_column(table, NAMES("PresentRuntime", "Runtime"));
    at[COLUMN_INTERVAL] = first_column(table, NAMES("MsBetweenPresents", "FrameTime"));
    at[COLUMN_PID] = table_column(table, "ProcessID");
    at[COLUMN_SURFACE] = table_column(table, "SwapChainAddress");
    at[COLUMN_PRESENT] = first_column(table, NAMES("MsInPresentAPI", "CPUWait"));
    at[COLUMN_GPU] = first_column(table, NAMES("MsGPUBusy", "GPUBusy", "MsGPUActive"));
    for (size_t i = 0; i < sizeof clocks / sizeof clocks[0] && at[COLUMN_TIME] < 0; i++) {
        at[COLUMN_TIME] = table_column(table, clocks[i].name);
        layout->time_unit_ns = clocks[i].unit_ns;
    }
}

static void find_mangohud(struct layout *layout, struct table *table)
{
    layout->kind = LAYOUT_MANGOHUD;
    layout->at[COLUMN_INTERVAL] = table_column(table, "frametime");
    layout->at[COLUMN_FPS] = table_column(table, "fps");
    layout->at[COLUMN_TIME] = table_column(table, "elapsed");
    layout->interval_unit_ns = 0;
    layout->time_unit_ns = 1;
}

struct layout layout_of(struct table *table)
{
    struct layout layout = {
        .name_at = TABLE_NO_COLUMN, .api_at = TABLE_NO_COLUMN, .interval_unit_ns = NS_PER_MS};

    for (enum column column = 0; column < COLUMN_COUNT; column++)
        layout.at[column] = TABLE_NO_COLUMN;
    if (table_column(table, row_column_name(COLUMN_INTERVAL)) >= 0)
        find_recording(&layout, table);
    else if (first_column(table, NAMES("MsBetweenPresents", "ProcessID", "Application")) >= 0)
        find_presentmon(&layout, table);
    else if (table_column(table, "fps") >= 0)
        find_mangohud(&layout, table);
    return layout;
}

bool layout_is_header(struct table *table)
{
    return layout_of(table).at[COLUMN_INTERVAL] != TABLE_NO_COLUMN;
}

static uint64_t whole_ns(double ns)
{
    /* NOLINTNEXTLINE(bugprone-incorrect-roundings): not negative, and llround() is slow */
    return isnan(ns) ? NS_UNKNOWN : (uint64_t)(ns + 0.5);
}

uint64_t layout_read_ms(struct table *table, int column)
{
    return whole_ns(table_number(table, column, 0, ns_to_ms(LONGEST_NS)) * (double)NS_PER_MS);
}

double layout_read_id(struct table *table, int column, double high)
{
    const double number = table_count(table, column, high);

    if (column != TABLE_NO_COLUMN && isnan(number))
        table_fail(table, column, "is not a number; was a row of totals or units added?");
    return number;
}

/* MangoHud wrote microseconds up to 0.6.8, and milliseconds since, under one name. */
static double read_frametime(struct layout *layout, struct table *table)
{
    const int column = layout->at[COLUMN_INTERVAL];
    const double longest = ns_to_ms(LONGEST_NS);

    if (layout->interval_unit_ns == NS_PER_MS)
        return table_number(table, column, 0, longest);
    if (layout->interval_unit_ns == NS_PER_US)
        return table_large(table, column, 0, longest);

    /* The rate of a frame of no length is "inf". */
    if (strcmp(table_text(table, column), "0") == 0)
        return 0;

    const double fps = table_number(table, layout->at[COLUMN_FPS], 0, INFINITY);
    const double value = table_large(table, column, 0, longest);
    if (value > 0 && isnan(fps))
        table_fail(table, column, "has no fps beside it to show if it is in ms or microseconds");
    else if (value > 0 && !(value * fps > 100 && value * fps < 1e7))
        table_fail(table, column, "fits fps neither in milliseconds nor in microseconds");
    else if (value > 0)
        layout->interval_unit_ns = value * fps > 3e4 ? NS_PER_US : NS_PER_MS;
    return value;
}

static uint64_t read_interval(struct layout *layout, struct table *table, bool first)
{
    const int column = layout->at[COLUMN_INTERVAL];
    const bool mangohud = layout->kind == LAYOUT_MANGOHUD;
    const double value = mangohud ? read_frametime(layout, table)
                                  : table_number(table, column, 0, ns_to_ms(LONGEST_NS));

    /* R and NumPy write a word for a stream's first interval, and PresentMon for others too. */
    if (isnan(value) && (mangohud || (layout->kind == LAYOUT_RENDERTOP && !first &&
                                      table_text(table, column)[0] != '\0')))
        table_fail(table, column, "is not a number");
    return whole_ns(value * layout->interval_unit_ns);
}

static uint64_t read_present(const struct layout *layout, struct table *table,
                             struct layout_memory *memory, uint64_t interval_ns)
{
    const uint64_t own_ns = layout_read_ms(table, layout->at[COLUMN_PRESENT]);
    uint64_t present_ns = own_ns;

    if (layout->times_presents_from_start)
        present_ns = memory->rows > 0 ? memory->present_ns : NS_UNKNOWN;
    memory->present_ns = own_ns;
    if (own_ns == NS_UNKNOWN && interval_ns != NS_UNKNOWN) {
        const uint64_t cpu_ns = layout_read_ms(table, layout->at[COLUMN_CPU]);

        if (cpu_ns != NS_UNKNOWN)
            present_ns = interval_ns - min_u64(cpu_ns, interval_ns);
    }
    /* Rounding can make the part longer than the whole. */
    return present_ns != NS_UNKNOWN ? min_u64(present_ns, interval_ns) : NS_UNKNOWN;
}

static uint64_t read_end(struct layout *layout, struct table *table,
                         const struct layout_memory *memory, uint64_t interval_ns)
{
    const int column = layout->at[COLUMN_TIME];
    const double unit_ns = layout->time_unit_ns;
    const uint64_t length_ns = interval_ns != NS_UNKNOWN ? interval_ns : 0;
    const uint64_t following_ns =
        (memory->rows > 0 ? memory->end_ns : LAYOUT_ORIGIN_NS) + length_ns;
    double time_ns = NAN;

    /* PresentMon's clocks mark different moments of a frame, so they only place a stream. */
    if (layout->kind == LAYOUT_MANGOHUD)
        time_ns = table_count(table, column, LATEST_NS);
    else if (unit_ns == QPC_TICK_NS && memory->rows == 0)
        time_ns = table_large(table, column, 0, LATEST_NS / unit_ns) * unit_ns;
    else if (layout->kind == LAYOUT_RENDERTOP || memory->rows == 0)
        time_ns = table_number(table, column, EARLIEST_NS / unit_ns, LATEST_NS / unit_ns) * unit_ns;
    if (isnan(time_ns))
        return following_ns;

    if (!layout->started && layout->kind != LAYOUT_RENDERTOP)
        layout->time_zero_ns = time_ns - (double)length_ns;
    layout->started = true;

    /* MangoHud's time is its last cell, in which the log of a killed program can end. */
    const uint64_t end_ns =
        LAYOUT_ORIGIN_NS + (uint64_t)llround(fmax(time_ns - layout->time_zero_ns, EARLIEST_NS));
    return layout->kind == LAYOUT_MANGOHUD && table_row_is_open(table) && end_ns < memory->end_ns
               ? following_ns
               : end_ns;
}

static void read_rest(const struct layout *layout, struct table *table, struct frame *frame)
{
    for (enum column column = COLUMN_BUDGET; column < COLUMN_COUNT; column++) {
        const int at = layout->at[column];
        const char *const text = at != TABLE_NO_COLUMN ? table_text(table, at) : "";
        double number;

        if (text[0] == '\0')
            continue;
        if (row_column_is_text(column)) {
            if (!row_set_cell(frame, column, text, 0) && !table_says_none(table, at))
                table_fail(table, at, "is not a word that this column can hold");
        } else if (!isnan(number = table_number(table, at, -INFINITY, INFINITY)) &&
                   !row_set_cell(frame, column, text, number)) {
            table_fail(table, at, "is out of range");
        }
    }
}

static uint64_t read_index(const struct layout *layout, struct table *table,
                           const struct layout_memory *memory)
{
    const int column = layout->at[COLUMN_FRAME];
    const double index = layout_read_id(table, column, 1e15);

    if (index < (double)memory->next_index)
        table_fail(table, column,
                   "does not follow the stream's frame before it; was the file sorted, or were two "
                   "joined?");
    return isnan(index) ? memory->next_index : (uint64_t)index;
}

struct frame layout_read_frame(struct layout *layout, struct table *table,
                               struct layout_memory *memory)
{
    struct frame frame = frame_blank();

    frame.interval_ns = read_interval(layout, table, memory->rows == 0);
    frame.present_ns = read_present(layout, table, memory, frame.interval_ns);
    frame.gpu_ns = layout_read_ms(table, layout->at[COLUMN_GPU]);
    frame.end_ns = read_end(layout, table, memory, frame.interval_ns);
    frame.index = read_index(layout, table, memory);

    const double draws = table_count(table, layout->at[COLUMN_DRAWS], UINT32_MAX);
    frame.draws = isnan(draws) ? DRAWS_UNKNOWN : (uint32_t)draws;
    read_rest(layout, table, &frame);

    if (frame.end_ns < memory->end_ns)
        table_fail(table, layout->at[COLUMN_TIME],
                   "is before the stream's frame before it; was the file sorted, or were two "
                   "joined?");
    if ((double)frame.end_ns > 2 * LATEST_NS)
        table_fail(table, TABLE_NO_COLUMN, "the intervals add up to centuries");
    memory->rows++;
    memory->next_index = frame.index + 1;
    memory->end_ns = frame.end_ns;
    return frame;
}

const char *layout_name(enum layout_kind kind)
{
    static const char *const names[] = {
        [LAYOUT_RENDERTOP] = "rendertop",
        [LAYOUT_PRESENTMON] = "presentmon",
        [LAYOUT_MANGOHUD] = "mangohud",
    };

    return names[kind];
}
