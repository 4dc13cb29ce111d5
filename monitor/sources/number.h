/* Numbers as spreadsheets write them: with a decimal point or comma, and maybe thousands marks. */
#pragma once

#include <stdbool.h>

enum number_status {
    NUMBER_OK,
    NUMBER_INVALID,
    NUMBER_OTHER_MARK,    /* its decimal mark is not that of the numbers before it */
    NUMBER_SEVERAL_MARKS, /* "16.665.015": what a German spreadsheet makes of 16.665015 */
};

/*
 * `mark` is the file's decimal mark, or 0 until a number has shown it. "1,234" is a fraction in a
 * measurement, and a thousand and more if the number is to be `whole`.
 */
enum number_status number_read(const char *text, bool whole, char *mark, double *value);
