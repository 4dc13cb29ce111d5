/* Makes a program's bytes into text: what is not a printable character becomes \xNN. */
#pragma once

#include <stddef.h>

/* Enough for any text field of the wire format. Longer text is cut. */
#define ESCAPED_SIZE 512

/* For the terminal, in the user's locale. What does not fit is cut. */
void escape_into(const char *bytes, char *text, size_t size);

/* The same for a text field. Returns `text`. */
const char *escape_for_terminal(const char *bytes, char text[ESCAPED_SIZE]);

/* As UTF-8, whatever the locale, and of any length. The caller frees it. */
char *escape_as_utf8(const char *bytes);
