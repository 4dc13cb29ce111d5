#include "monitor/outputs/view/words.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

double known_ms(uint64_t ns)
{
    return ns != NS_UNKNOWN ? ns_to_ms((double)ns) : NAN;
}

double known_count(uint32_t count)
{
    return count != 0 ? (double)count : NAN;
}

const char *words_for_clock(uint64_t ns, char text[WORDS_SIZE])
{
    const uint64_t tenths = ns / (NS_PER_S / 10);
    const uint64_t minutes = tenths / 600;
    const double seconds = (double)(tenths % 600) / 10;

    if (minutes < 60)
        snprintf(text, WORDS_SIZE, "%" PRIu64 ":%04.1f", minutes, seconds);
    else
        snprintf(text, WORDS_SIZE, "%" PRIu64 ":%02" PRIu64 ":%04.1f", minutes / 60, minutes % 60,
                 seconds);
    return text;
}

const char *words_for_bytes(double bytes, char text[WORDS_SIZE])
{
    const char *unit = "KMGT";
    double value = bytes / 1024;

    for (; value >= 999.5 && unit[1] != '\0'; unit++)
        value /= 1024;
    if (isnan(bytes))
        snprintf(text, WORDS_SIZE, "-");
    else
        snprintf(text, WORDS_SIZE, "%.*f%c", value < 99.95, value, *unit);
    return text;
}

const char *words_for_ms(uint64_t ns, char text[WORDS_SIZE])
{
    return metric_format(METRIC_FRAME_MS, known_ms(ns), text);
}

const char *words_for_drop(const struct frame *drop, char text[WORDS_SIZE])
{
    char cause[CAUSE_TEXT_SIZE];

    snprintf(text, WORDS_SIZE, "%.1f ms%s%s", known_ms(drop->interval_ns),
             drop->cause != CAUSE_NONE ? ", " : "", cause_describe(drop, cause));
    return text;
}

const char *words_for_causes(const struct figures *figures, char text[WORDS_SIZE])
{
    uint64_t counts[CAUSE_COUNT];
    int length = 0;

    memcpy(counts, figures->causes, sizeof counts);
    counts[CAUSE_NONE] = 0;
    text[0] = '\0';
    for (;;) {
        enum cause most = CAUSE_NONE;

        for (enum cause cause = 0; cause < CAUSE_COUNT; cause++)
            most = counts[cause] > counts[most] ? cause : most;
        if (most == CAUSE_NONE)
            return text;
        length += snprintf(text + length, WORDS_SIZE - (size_t)length, "%s%" PRIu64 " %s",
                           length > 0 ? ", " : "", counts[most], cause_name(most));
        counts[most] = 0;
    }
}

const char *words_for_site_briefly(const char *site, char text[WORDS_SIZE])
{
    const char *const open = strrchr(site, '(');

    if (open == NULL || open == site)
        snprintf(text, WORDS_SIZE, "%s", site);
    else if (strchr(open, ':') != NULL)
        snprintf(text, WORDS_SIZE, "%.*s", (int)strcspn(open + 1, ")"), open + 1);
    else
        snprintf(text, WORDS_SIZE, "%.*s", (int)(open - 1 - site), site);
    return text;
}

const char *words_for_pass_briefly(const char *pass, char text[WORDS_SIZE])
{
    static const char unnamed[] = "framebuffer ";
    const char *const after_size = pass + strspn(pass, "0123456789x");

    if (strncmp(pass, unnamed, strlen(unnamed)) == 0)
        snprintf(text, WORDS_SIZE, "fb %s", pass + strlen(unnamed));
    else
        snprintf(text, WORDS_SIZE, "%s",
                 strstr(pass, " pass ") == after_size ? after_size + 1 : pass);
    return text;
}

static int write_draw(const struct ranked *draw, const char *pass, const char *site,
                      char text[WORDS_SIZE])
{
    const struct cost *const cost = &draw->latest;

    return snprintf(text, WORDS_SIZE, "%.2f ms, %s%s%.*s%s%.*s", known_ms(draw->typical_ns),
                    cost->label[0] != '\0' ? cost->label : cost->call,
                    pass[0] != '\0' ? " in " : "", WIRE_NAME_SIZE, pass,
                    site[0] != '\0' ? ", at " : "", SITE_SIZE, site);
}

const char *words_for_heaviest(const struct stream *stream, int length, char text[WORDS_SIZE])
{
    const struct ranking *const draws = &stream->rankings.of[WIRE_OF_DRAW];
    char pass[WORDS_SIZE];
    char site[WORDS_SIZE];

    if (draws->count == 0)
        return NULL;

    const struct ranked *const draw = draws->rows[0];
    if (write_draw(draw, draw->latest.pass, draw->latest.site, text) > length)
        write_draw(draw, words_for_pass_briefly(draw->latest.pass, pass),
                   words_for_site_briefly(draw->latest.site, site), text);
    return text;
}

const char *words_for_evidence(const struct stream *stream, char text[WORDS_SIZE])
{
    if (stream->feedback.shown > 0)
        snprintf(text, WORDS_SIZE, "%" PRIu64 " confirmed by the display", stream->feedback.late);
    else
        snprintf(text, WORDS_SIZE, "from present times");
    return text;
}
