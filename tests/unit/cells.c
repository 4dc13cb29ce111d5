/* The cells of a file: numbers as spreadsheets write them, and text that was escaped. */
#include "monitor/escape.h"
#include "monitor/sources/number.h"
#include "tests/support/test.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const struct {
    const char *text;
    bool whole;
    char mark; /* of the numbers before it */
    enum number_status status;
    double value;
} numbers[] = {
    {"16.5", false, 0, NUMBER_OK, 16.5},
    {"16,5", false, 0, NUMBER_OK, 16.5},
    {"16,5", false, '.', NUMBER_OTHER_MARK, 0},
    {"16.500", false, ',', NUMBER_OTHER_MARK, 0},
    {"1,234", false, 0, NUMBER_OK, 1.234},
    {"1,234", true, '.', NUMBER_OK, 1234},
    {"1,234", true, ',', NUMBER_INVALID, 0},
    {"1,234.5", false, 0, NUMBER_OK, 1234.5},
    {"1'234.5", false, '.', NUMBER_OK, 1234.5},
    {"16.665.015", false, 0, NUMBER_SEVERAL_MARKS, 0},
    {"16.665.015", true, 0, NUMBER_OK, 16665015},
    {"1,6E+01", false, ',', NUMBER_OK, 16},
    {"5e-3", false, 0, NUMBER_OK, 0.005},
    {".5", false, 0, NUMBER_OK, 0.5},
    {"-2.5", false, 0, NUMBER_OK, -2.5},
    {"7.0", true, 0, NUMBER_OK, 7},
    {"7.5", true, '.', NUMBER_INVALID, 0},
    {"100000000000000000000", true, 0, NUMBER_OK, 1e20},
    {"12,34.5", false, 0, NUMBER_INVALID, 0},
    {"1 2", false, 0, NUMBER_INVALID, 0},
    {"0x10", false, 0, NUMBER_INVALID, 0},
    {"16ms", false, 0, NUMBER_INVALID, 0},
    {"--1", false, 0, NUMBER_INVALID, 0},
    {"inf", false, 0, NUMBER_INVALID, 0},
    {"1e999", false, 0, NUMBER_INVALID, 0},
    {"e5", false, 0, NUMBER_INVALID, 0},
    {".", false, 0, NUMBER_INVALID, 0},
};

TEST_EACH(a_number_is_read_or_refused, COUNT_OF(numbers))
{
    char mark = numbers[index].mark;
    double value;

    ck_assert_int_eq(number_read(numbers[index].text, numbers[index].whole, &mark, &value),
                     numbers[index].status);
    if (numbers[index].status == NUMBER_OK)
        ck_assert_double_eq(value, numbers[index].value);
}

static const struct {
    const char *thousands;
    char decimal;
} styles[] = {{"", '.'}, {"", ','}, {",", '.'}, {".", ','}, {"\u202f", ','}, {"\u2019", '.'}};

static char *put_grouped(char *out, uint64_t number, const char *thousands)
{
    char digits[24];
    const int length = snprintf(digits, sizeof digits, "%" PRIu64, number);

    for (int i = 0; i < length; i++) {
        if (i > 0 && (length - i) % 3 == 0)
            out = stpcpy(out, thousands);
        *out++ = digits[i];
    }
    *out = '\0';
    return out;
}

TEST_EACH(every_style_gives_the_same_numbers, COUNT_OF(styles))
{
    uint64_t seed = index;
    char mark = 0;

    for (int i = 0; i < 20000; i++) {
        const uint64_t whole = random_below(&seed, UINT64_C(1) << random_below(&seed, 30));
        const uint64_t millionths = random_below(&seed, 1000000);
        char text[64];
        char *const end = put_grouped(text, whole, styles[index].thousands);
        double value;

        ck_assert_int_eq(number_read(text, true, &mark, &value), NUMBER_OK);
        ck_assert_double_eq(value, (double)whole);
        sprintf(end, "%c%06" PRIu64, styles[index].decimal, millionths);
        ck_assert_int_eq(number_read(text, false, &mark, &value), NUMBER_OK);
        ck_assert_double_eq(value, (double)(whole * 1000000 + millionths) / 1e6);
    }
    ck_assert_int_eq(mark, styles[index].decimal);
}

TEST(escaped_text_gives_its_bytes_back)
{
    uint64_t seed = 1;
    char back[64];

    for (int i = 0; i < 5000; i++) {
        char bytes[sizeof back] = "";

        for (size_t length = random_below(&seed, sizeof bytes); length-- > 0;)
            bytes[length] = (char)(1 + random_below(&seed, UINT8_MAX));

        char *const text = escape_as_utf8(bytes);
        escape_undo(text, back, sizeof back);
        ck_assert_str_eq(back, bytes);
        free(text);
    }
    escape_undo("\\x3d1\\x3d C:\\x41\\x00\\x1", back, sizeof back);
    ck_assert_str_eq(back, "=1\\x3d C:\\x41\\x00\\x1");
    escape_undo("a\\x09bc", back, 4);
    ck_assert_str_eq(back, "a\tb");
}
