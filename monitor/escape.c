#include "monitor/escape.h"

#include <locale.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>
#include <wctype.h>

#define ESCAPE_LENGTH 4

/* libbsd's vis() is not used because it also escapes printable characters beyond ASCII. */
void escape_into(const char *bytes, char *text, size_t size)
{
    const char *const end = bytes + strlen(bytes);
    size_t used = 0;

    while (bytes < end && used + MB_CUR_MAX + ESCAPE_LENGTH < size) {
        mbstate_t state = {0};
        wchar_t character = 0;
        const size_t length = mbrtowc(&character, bytes, (size_t)(end - bytes), &state);

        if (length <= MB_CUR_MAX && iswprint((wint_t)character)) {
            memcpy(text + used, bytes, length);
            used += length;
            bytes += length;
        } else {
            used += (size_t)snprintf(text + used, size - used, "\\x%02x", (unsigned char)*bytes++);
        }
    }
    text[used] = '\0';
}

const char *escape_for_terminal(const char *bytes, char text[ESCAPED_SIZE])
{
    escape_into(bytes, text, ESCAPED_SIZE);
    return text;
}

char *escape_as_utf8(const char *bytes)
{
    static locale_t utf8;
    const size_t size = ESCAPE_LENGTH * strlen(bytes) + ESCAPED_SIZE;
    char *const text = malloc(size);

    if (utf8 == (locale_t)0)
        utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
    if (text != NULL) {
        const locale_t previous = uselocale(utf8);

        escape_into(bytes, text, size);
        uselocale(previous);
    }
    return text;
}

/* Backslashes are not escaped, so \x41 was the program's own text: an A would have been left. */
void escape_undo(const char *text, char *bytes, size_t size)
{
    size_t used = 0;

    while (*text != '\0' && used + 1 < size) {
        const bool escaped =
            text[0] == '\\' && text[1] == 'x' && strspn(text + 2, "0123456789abcdef") >= 2;
        const long byte = escaped ? strtol((char[]){text[2], text[3], '\0'}, NULL, 16) : 0;
        const bool undone = byte != 0 && (byte < ' ' || byte > '~' ||
                                          (used == 0 && strchr(FORMULA_STARTS, (int)byte) != NULL));

        bytes[used++] = (char)(undone ? byte : *text);
        text += undone ? ESCAPE_LENGTH : 1;
    }
    bytes[used] = '\0';
}
