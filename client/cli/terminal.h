/* Text for people on standard output: at most 100 columns wide, in colour only on a terminal. */
#pragma once

#include "common/macros.h"

#include <stddef.h>

enum {
    TERMINAL_COLUMNS = 100
};

enum style {
    STYLE_PLAIN,
    STYLE_STRONG,
    STYLE_GOOD,
    STYLE_WARNING,
    STYLE_BAD,
};

/* Prints the text as it is. NO_COLOR and TERM=dumb turn the style off. */
void terminal_print(enum style style, const char *format, ...) PRINTF_LIKE(2);

/* A copy that cannot drive a terminal, for the caller to free. */
char *terminal_printable(const char *text);

/* Of printable text; Chinese characters take two columns. */
size_t terminal_width(const char *text);

/* Shortens printable text in place, in its middle, since names differ at either end. */
void terminal_shorten(char *text, size_t columns);

/* Prints `lead` and then the text, made printable and wrapped under its own first word. */
void terminal_say(enum style style, const char *lead, const char *format, ...) PRINTF_LIKE(3);
