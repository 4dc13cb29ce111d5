#include "monitor/outputs/charts.h"

#include <math.h>

#define WIDE 1000
#define NARROW 495
#define HEIGHT 280
#define LEFT 58
#define RIGHT 22
#define TOP 26
#define BOTTOM (HEIGHT - 38)

#define BINS 60
#define CURVE_POINTS 200

/* With a worst frame of more than this many medians, a linear scale would hide all the others. */
#define LINEAR_RANGE 8

struct axis {
    double low, high;
    bool logarithmic;
    double from_px, to_px;
};

struct chart {
    FILE *out;
    const struct summary *const *runs;
    size_t count;
    struct axis x, y;
};

static double pixel(struct axis axis, double value)
{
    const double held = fmin(fmax(value, axis.low), axis.high);
    const double share = axis.logarithmic ? log(held / axis.low) / log(axis.high / axis.low)
                                          : (held - axis.low) / (axis.high - axis.low);

    return axis.from_px + share * (axis.to_px - axis.from_px);
}

static double value_at(struct axis axis, double share)
{
    return axis.logarithmic ? axis.low * pow(axis.high / axis.low, share)
                            : axis.low + share * (axis.high - axis.low);
}

static void put_tick(const struct chart *chart, const struct axis *axis, double value, double label)
{
    const double at = pixel(*axis, value);

    if (axis == &chart->x)
        fprintf(chart->out,
                "<path class=\"grid\" d=\"M%.1f %dV%d\"/>"
                "<text x=\"%.1f\" y=\"%d\" text-anchor=\"middle\">%.12g</text>\n",
                at, TOP, BOTTOM, at, BOTTOM + 16, label);
    else
        fprintf(chart->out,
                "<path class=\"grid\" d=\"M%d %.1fH%.0f\"/>"
                "<text x=\"%d\" y=\"%.1f\" text-anchor=\"end\">%.8g</text>\n",
                LEFT, at, chart->x.to_px, LEFT - 6, at + 4, label);
}

/* Ticks are at 1, 2 or 5 times a power of ten, or at multiples of one such. */
static void put_ticks(const struct chart *chart, const struct axis *axis)
{
    static const double firsts[] = {1, 2, 5};

    if (axis->logarithmic) {
        const int per_decade = axis->high / axis->low > 1000 ? 1 : 3;

        for (int power = (int)floor(log10(axis->low)); pow(10, power) <= axis->high; power++) {
            for (int i = 0; i < per_decade; i++) {
                const double value = firsts[i] * pow(10, power);

                if (value >= axis->low && value <= axis->high)
                    put_tick(chart, axis, value, value);
            }
        }
        return;
    }

    const double rough = (axis->high - axis->low) / 4;
    const double decade = pow(10, floor(log10(rough)));
    const double step = decade * firsts[(rough >= 2 * decade) + (rough >= 5 * decade)];
    const double first = ceil(axis->low / step);
    for (int i = 0; i <= 10 && (first + i) * step <= axis->high; i++)
        put_tick(chart, axis, (first + i) * step, (first + i) * step);
}

static void begin(struct chart *chart, int width, const char *title, const char *x_name)
{
    chart->x.from_px = LEFT;
    chart->x.to_px = width - RIGHT;
    chart->y.from_px = BOTTOM;
    chart->y.to_px = TOP;
    fprintf(chart->out,
            "<svg width=\"%d\" height=\"%d\" viewBox=\"0 0 %d %d\" role=\"img\" aria-label=\"%s\">"
            "<text x=\"%d\" y=\"14\" font-weight=\"600\">%s%s</text>"
            "<text x=\"%d\" y=\"%d\" text-anchor=\"end\">%s%s</text>\n",
            width, HEIGHT, width, HEIGHT, title, LEFT, title,
            chart->y.logarithmic ? " (log scale)" : "", width - RIGHT, HEIGHT - 4, x_name,
            chart->x.logarithmic && x_name[0] == 'm' ? " (log scale)" : "");
    if (chart->count > 1)
        fprintf(chart->out,
                "<text x=\"%d\" y=\"14\" text-anchor=\"end\"><tspan class=\"run0 key\">before"
                "</tspan> <tspan class=\"run1 key\">after</tspan></text>\n",
                width - RIGHT);
    put_ticks(chart, &chart->y);
}

/* Draws the budget across whichever axis is in milliseconds. */
static void end(const struct chart *chart, const struct axis *times)
{
    const double budget_ms = ns_to_ms((double)chart->runs[chart->count - 1]->budget.ns);
    const double at = pixel(*times, budget_ms);
    const bool upright = times == &chart->x;

    if (budget_ms > times->low && budget_ms < times->high)
        fprintf(chart->out,
                "<path class=\"budget\" d=\"M%.1f %.1f%c%.0f\"/>"
                "<text x=\"%.1f\" y=\"%.1f\">budget</text>\n",
                upright ? at : LEFT, upright ? TOP : at, upright ? 'V' : 'H',
                upright ? BOTTOM : chart->x.to_px, (upright ? at : LEFT) + 4,
                upright ? TOP + 12 : at + 14);
    fputs("</svg>\n", chart->out);
}

static struct axis time_axis(const struct chart *chart, bool from_zero)
{
    struct axis axis = {.low = INFINITY};
    double median_ms = INFINITY;

    for (size_t run = 0; run < chart->count; run++) {
        const struct series *const intervals = &chart->runs[run]->intervals;

        axis.low = fmin(axis.low, ns_to_ms(series_quantile(intervals, 0)));
        axis.high = fmax(axis.high, ns_to_ms((double)intervals->max));
        median_ms = fmin(median_ms, ns_to_ms(series_quantile(intervals, 0.5)));
    }
    axis.logarithmic = median_ms > 0 && axis.high > LINEAR_RANGE * median_ms;
    axis.high = axis.high * 1.05 + 1e-3;
    if (axis.logarithmic)
        axis.low = fmax(axis.low, median_ms / 100) * 0.9;
    else
        axis.low *= from_zero ? 0 : 0.95;
    return axis;
}

enum layer {
    RANGE,
    MEAN,
    DROPS,
    LAYER_COUNT,
};

static double seconds_since(uint64_t origin_ns, uint64_t ns)
{
    return (double)(int64_t)(ns - origin_ns) / (double)NS_PER_S;
}

static void put_layer(const struct chart *chart, size_t run, enum layer layer, uint64_t origin_ns)
{
    static const char *const classes[LAYER_COUNT] = {"range", "line", "line drop"};
    char command = 'M';

    fprintf(chart->out, "<g class=\"run%zu\"><path class=\"%s\" d=\"", run,
            layer == DROPS && chart->count > 1 ? classes[MEAN] : classes[layer]);
    for (size_t i = 0; i < PLOT_STEPS; i++) {
        const struct plot_step *const step = &chart->runs[run]->plot[i];

        if (step->count == 0)
            continue;

        const double x = pixel(chart->x, seconds_since(origin_ns, step->max_end_ns));
        if (layer == RANGE && step->count > 1)
            fprintf(chart->out, "M%.1f %.1fV%.1f", x,
                    pixel(chart->y, ns_to_ms((double)step->min_ns)),
                    pixel(chart->y, ns_to_ms((double)step->max_ns)));
        if (layer == MEAN)
            fprintf(chart->out, "%c%.1f %.1f", command, x,
                    pixel(chart->y, ns_to_ms(step->sum_ns / (double)step->count)));
        if (layer == DROPS && step->dropped)
            fprintf(chart->out, "M%.1f %zuv-5", x, BOTTOM - 6 * run);
        command = 'L';
    }
    fputs("\"/></g>\n", chart->out);
}

static void write_frame_times(struct chart chart, uint64_t origin_ns)
{
    chart.x = (struct axis){.low = INFINITY, .high = -INFINITY};
    for (size_t run = 0; run < chart.count; run++) {
        chart.x.low = fmin(chart.x.low, seconds_since(origin_ns, chart.runs[run]->start_ns));
        chart.x.high = fmax(chart.x.high, seconds_since(origin_ns, chart.runs[run]->end_ns) + 1e-3);
    }
    chart.y = time_axis(&chart, true);
    begin(&chart, WIDE, "Frame time in ms, with dropped frames marked below", "seconds");
    put_ticks(&chart, &chart.x);
    for (enum layer layer = 0; layer < LAYER_COUNT; layer++)
        for (size_t run = 0; run < chart.count; run++)
            put_layer(&chart, run, layer, origin_ns);
    end(&chart, &chart.y);
}

static double most_frames(const struct chart *chart)
{
    return fmax((double)chart->runs[0]->intervals.count,
                (double)chart->runs[chart->count - 1]->intervals.count);
}

/* Counts are on a log scale, so that one slow frame shows beside a million quick ones. */
static void write_histogram(struct chart chart)
{
    chart.x = time_axis(&chart, false);
    chart.y = (struct axis){.low = 0.6, .high = 1.2 * most_frames(&chart), .logarithmic = true};
    begin(&chart, NARROW, "Histogram: frames", "ms");
    put_ticks(&chart, &chart.x);
    for (size_t run = 0; run < chart.count; run++) {
        const struct series *const intervals = &chart.runs[run]->intervals;
        size_t left = intervals->count;

        fprintf(chart.out, "<path class=\"run%zu area\" d=\"M%d %d", run, LEFT, BOTTOM);
        for (int bin = 1; bin <= BINS; bin++) {
            const double edge_ms = value_at(chart.x, (double)bin / BINS);
            const size_t above = series_count_above(intervals, edge_ms * (double)NS_PER_MS);

            fprintf(chart.out, "V%.1fH%.1f", pixel(chart.y, (double)(left - above)),
                    pixel(chart.x, edge_ms));
            left = above;
        }
        fprintf(chart.out, "V%d\"/>\n", BOTTOM);
    }
    end(&chart, &chart.x);
}

/* Across is "one frame in so many is slower", which gives the tail room. */
static void write_percentiles(struct chart chart)
{
    chart.x = (struct axis){.low = 1, .high = 2 * most_frames(&chart), .logarithmic = true};
    chart.y = time_axis(&chart, true);
    begin(&chart, NARROW, "Percentiles: ms", "percent of frames");
    put_tick(&chart, &chart.x, 1, 0);
    put_tick(&chart, &chart.x, 2, 50);
    for (uint64_t one_in = 10; (double)one_in <= chart.x.high; one_in *= 10)
        put_tick(&chart, &chart.x, (double)one_in, 100 - 100 / (double)one_in);
    for (size_t run = 0; run < chart.count; run++) {
        fprintf(chart.out, "<path class=\"run%zu line\" d=\"", run);
        for (int point = 0; point <= CURVE_POINTS; point++) {
            const double one_in = value_at(chart.x, (double)point / CURVE_POINTS);
            const double fraction = point < CURVE_POINTS ? 1 - 1 / one_in : 1;

            fprintf(
                chart.out, "%c%.1f %.1f", point == 0 ? 'M' : 'L', pixel(chart.x, one_in),
                pixel(chart.y, ns_to_ms(series_quantile(&chart.runs[run]->intervals, fraction))));
        }
        fputs("\"/>\n", chart.out);
    }
    end(&chart, &chart.y);
}

void charts_write(FILE *out, const struct summary *const *runs, size_t count, uint64_t origin_ns)
{
    const struct chart chart = {.out = out, .runs = runs, .count = count};

    if (runs[0]->intervals.count == 0 || runs[count - 1]->intervals.count == 0)
        return;
    write_frame_times(chart, origin_ns);
    write_histogram(chart);
    write_percentiles(chart);
}
