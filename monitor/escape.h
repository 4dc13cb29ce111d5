/* Makes a program's bytes into text: what is not a printable character becomes \xNN. */
#pragma once

#include <stddef.h>

/* Enough for any text field of the wire format. Longer text is cut. */
#define ESCAPED_SIZE 512

/* A spreadsheet would run a cell that starts with one of these, so there it is escaped too. */
#define FORMULA_STARTS "=+-@"

/* For the terminal, in the user's locale. What does not fit is cut. */
void escape_into(const char *bytes, char *text, size_t size);

/* The same for a text field. Returns `text`. */
const char *escape_for_terminal(const char *bytes, char text[ESCAPED_SIZE]);

/* As UTF-8, whatever the locale, and of any length. The caller frees it. */
char *escape_as_utf8(const char *bytes);

/* Gives back the bytes of text that was escaped for a file. What does not fit is cut. */
void escape_undo(const char *text, char *bytes, size_t size);
