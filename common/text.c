#include "common/text.h"

#include "common/clock.h"

#include <stdio.h>
#include <sys/random.h>

bool text_ends_with(const char *text, const char *suffix)
{
    size_t length = strlen(text);
    size_t suffix_length = strlen(suffix);

    return length >= suffix_length && text_equal(text + length - suffix_length, suffix);
}

bool text_copy(char *out, size_t size, const char *text)
{
    size_t length = strnlen(text, size - 1);

    memmove(out, text, length);
    out[length] = '\0';
    return text[length] == '\0';
}

bool text_to_u64(const char *text, uint64_t *value)
{
    *value = 0;
    if (*text == '\0')
        return false;
    for (; *text; text++) {
        if (*text < '0' || *text > '9' || __builtin_mul_overflow(*value, 10, value) ||
            __builtin_add_overflow(*value, (uint64_t)(*text - '0'), value))
            return false;
    }
    return true;
}

size_t text_utf8_length(const char *text, size_t available)
{
    const unsigned char *bytes = (const unsigned char *)text;
    unsigned char lead = bytes[0];

    if (lead < 0x80)
        return 1;
    if (lead < 0xc2 || lead > 0xf4)
        return 0;

    size_t length = lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
    /* The second byte's range rules out overlong forms, surrogates and values past U+10FFFF. */
    unsigned char low = lead == 0xe0 ? 0xa0 : lead == 0xf0 ? 0x90 : 0x80;
    unsigned char high = lead == 0xed ? 0x9f : lead == 0xf4 ? 0x8f : 0xbf;

    if (length > available || bytes[1] < low || bytes[1] > high)
        return 0;
    for (size_t i = 2; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
    }
    return length;
}

static bool is_control(const unsigned char *bytes, size_t length)
{
    if (length == 1)
        return bytes[0] < 0x20 || bytes[0] == 0x7f;
    if (length == 2)
        return bytes[0] == 0xc2 && bytes[1] < 0xa0;
    /* U+2028 to U+202E and U+2066 to U+2069 break or reorder a line. */
    return length == 3 && bytes[0] == 0xe2 &&
           ((bytes[1] == 0x80 && bytes[2] >= 0xa8 && bytes[2] <= 0xae) ||
            (bytes[1] == 0x81 && bytes[2] >= 0xa6 && bytes[2] <= 0xa9));
}

size_t text_printable(char *out, size_t size, const char *text)
{
    const size_t escape_length = strlen("\\xNN");
    const char *end = text + strlen(text);
    size_t used = 0;

    while (text < end) {
        size_t length = text_utf8_length(text, (size_t)(end - text));
        bool escape = length == 0 || is_control((const unsigned char *)text, length);

        if (used + (escape ? escape_length : length) >= size)
            break;
        if (escape) {
            used += (size_t)snprintf(out + used, size - used, "\\x%02x", (unsigned char)*text++);
        } else {
            memcpy(out + used, text, length);
            used += length;
            text += length;
        }
    }
    out[used] = '\0';
    return used;
}

void text_random_letters(char *out, size_t size, char last)
{
    unsigned alphabet = (unsigned)(last - 'A' + 1);
    /* A sandbox may forbid getrandom; the clock's fast digits then stand in. */
    bool drawn = getrandom(out, size, 0) == (ssize_t)size;
    uint64_t clock = (uint64_t)clock_wall_ns();

    for (size_t i = 0; i + 1 < size; i++, clock /= alphabet)
        out[i] = (char)('A' + (drawn ? (unsigned char)out[i] : clock) % alphabet);
    out[size - 1] = '\0';
}
