#include "monitor/sources/number.h"

#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define LONGEST 64
#define PLAIN_DIGITS 19
#define GROUP_DIGITS 3

static bool is_digit(char character)
{
    return character >= '0' && character <= '9';
}

/* Digits and the file's decimal mark: nearly every cell, and strtod() would take half the time. */
static bool read_plain(const char *text, char mark, double *value)
{
    uint64_t digits = 0;
    uint64_t scale = 1;
    const char *at = text;

    for (; is_digit(*at); at++)
        digits = 10 * digits + (uint64_t)(*at - '0');
    if (*at == mark && at > text && mark != 0)
        for (at++; is_digit(*at); at++, scale *= 10)
            digits = 10 * digits + (uint64_t)(*at - '0');
    if (*at != '\0' || at == text || at - text > PLAIN_DIGITS)
        return false;
    *value = (double)digits / (double)scale;
    return true;
}

/* The length of the thousands mark that `text` starts with, or 0. */
static size_t group_mark(const char *text)
{
    static const char *const marks[] = {".", ",", " ", "'", "\u00a0", "\u202f", "\u2019", "\xa0"};

    for (size_t i = 0; i < sizeof marks / sizeof marks[0]; i++) {
        const size_t length = strlen(marks[i]);

        if (strncmp(text, marks[i], length) == 0 &&
            strspn(text + length, "0123456789") == GROUP_DIGITS)
            return length;
    }
    return 0;
}

/* Copies the digits before `end` without their thousands marks. Returns NULL if it finds more. */
static char *ungroup(const char *text, const char *end, char *plain)
{
    const size_t leading = strspn(text, "0123456789");
    const bool may_group = leading > 0 && leading <= GROUP_DIGITS && text[0] != '0';

    while (text < end) {
        if (is_digit(*text))
            *plain++ = *text++;
        else if (may_group && group_mark(text) > 0)
            text += group_mark(text);
        else
            return NULL;
    }
    return plain;
}

enum number_status number_read(const char *text, bool whole, char *mark, double *value)
{
    char plain[LONGEST];

    if (read_plain(text, *mark, value))
        return !whole || *value == floor(*value) ? NUMBER_OK : NUMBER_INVALID;
    if (strlen(text) >= sizeof plain)
        return NUMBER_INVALID;

    const bool negative = text[0] == '-';
    text += negative || text[0] == '+';

    const char *const exponent = text + strcspn(text, "eE");
    const char *decimal = exponent;
    for (const char *at = text; at < exponent; at++)
        if (*at == '.' || *at == ',')
            decimal = at;

    const bool groups = decimal < exponent && ungroup(text, exponent, plain) != NULL;
    const bool repeated = decimal < exponent && strchr(text, *decimal) < decimal;
    if (repeated && !whole)
        return groups ? NUMBER_SEVERAL_MARKS : NUMBER_INVALID;
    if (whole && groups && (repeated || *decimal != *mark) && *exponent == '\0')
        decimal = exponent;

    char *end = ungroup(text, decimal, plain);
    if (end == NULL)
        return NUMBER_INVALID;
    memcpy(end, decimal, strlen(decimal) + 1);
    if (decimal < exponent)
        *end = '.';
    *value = strtod(plain, &end) * (negative ? -1 : 1);
    if (end == plain || *end != '\0' || !isfinite(*value) || (whole && *value != floor(*value)))
        return NUMBER_INVALID;
    if (decimal < exponent && *mark != 0 && *mark != *decimal)
        return NUMBER_OTHER_MARK;
    if (decimal < exponent)
        *mark = *decimal;
    return NUMBER_OK;
}
