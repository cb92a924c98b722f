#include "client/cli/terminal.h"

#include "common/out_buffer.h"
#include "common/text.h"
#include "common/xalloc.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define ELLIPSIS "..."
/* UTF-8 from U+1100 on, where the wide characters begin. A narrow one among them costs a column. */
#define FIRST_WIDE "\xe1\x84\x80"

static bool shows_colour(void)
{
    const char *refusal = getenv("NO_COLOR"), *kind = getenv("TERM");

    return isatty(STDOUT_FILENO) && !(refusal && *refusal) && !(kind && text_equal(kind, "dumb"));
}

void terminal_print(enum style style, const char *format, ...)
{
    static const char *const codes[] = {
        [STYLE_STRONG] = "1", [STYLE_GOOD] = "32", [STYLE_WARNING] = "33", [STYLE_BAD] = "31"};
    bool coloured = style != STYLE_PLAIN && shows_colour();
    va_list arguments;

    if (coloured)
        printf("\033[%sm", codes[style]);
    va_start(arguments, format);
    vprintf(format, arguments);
    va_end(arguments);
    if (coloured)
        fputs("\033[0m", stdout);
}

char *terminal_printable(const char *text)
{
    size_t size = strlen(text) * strlen("\\xNN") + sizeof "\\xNN";
    char *printable = xmalloc(size);

    text_printable(printable, size, text);
    return printable;
}

static size_t width_at(const char *text)
{
    if (((unsigned char)*text & 0xC0) == 0x80)
        return 0;
    return strncmp(text, FIRST_WIDE, strlen(FIRST_WIDE)) >= 0 ? 2 : 1;
}

size_t terminal_width(const char *text)
{
    size_t width = 0;

    for (; *text; text++)
        width += width_at(text);
    return width;
}

/* The bytes of the whole characters that fit. */
static size_t fitting(const char *text, size_t columns)
{
    size_t length = 0;

    for (size_t width = 0; text[length] && (width += width_at(text + length)) <= columns;)
        length++;
    return length;
}

void terminal_shorten(char *text, size_t columns)
{
    size_t width = terminal_width(text);

    if (width <= columns || columns < strlen(ELLIPSIS))
        return;

    size_t room = columns - strlen(ELLIPSIS), head = fitting(text, room - room / 2);
    const char *tail = text;

    for (; width > room / 2 || (*tail && !width_at(tail)); tail++)
        width -= width_at(tail);
    memmove(text + head + strlen(ELLIPSIS), tail, strlen(tail) + 1);
    put_literal(text + head, ELLIPSIS);
}

void terminal_say(enum style style, const char *lead, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    char *raw = xvasprintf(format, arguments);
    va_end(arguments);

    char *text = terminal_printable(raw);
    size_t indent = strlen(lead);

    for (const char *rest = text; *rest; rest += strspn(rest, " "), lead = "") {
        size_t length = fitting(rest, TERMINAL_COLUMNS - indent);
        const char *space = rest[length] ? memrchr(rest, ' ', length + 1) : NULL;

        length = space && space > rest ? (size_t)(space - rest) : length;
        terminal_print(style, "%-*s%.*s", (int)indent, lead, (int)length, rest);
        putchar('\n');
        rest += length;
    }
    free(text);
    free(raw);
}
