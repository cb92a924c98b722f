/* Scanning arbitrary bytes for what a text format must escape, eight bytes at a time. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* U+FFFD, which stands for each byte that is not UTF-8. */
#define UTF8_REPLACEMENT "\xEF\xBF\xBD"

#define SCAN_EACH_BYTE 0x0101010101010101U

/* Sets the top bit of some byte if the word holds a control, non-ASCII, '"' or `other` byte. */
static inline uint64_t scan_word(uint64_t word, unsigned char other)
{
    return word | (word - SCAN_EACH_BYTE * ' ') | ((word ^ SCAN_EACH_BYTE * '"') - SCAN_EACH_BYTE) |
           ((word ^ SCAN_EACH_BYTE * other) - SCAN_EACH_BYTE);
}

static inline uint64_t copy_word(char *to, const char *from, size_t size)
{
    uint64_t word = SCAN_EACH_BYTE * 'a';

    memcpy(&word, from, size);
    memcpy(to, from, size);
    return word;
}

/* Copies the text and tells whether it is all printable ASCII without '"' and `other`. */
static inline bool copy_if_plain(char *to, const char *from, size_t size, unsigned char other)
{
    uint64_t found = 0;

    /* The last piece overlaps the one before it, so no byte beyond the text is read. */
    if (size >= 8) {
        for (size_t i = 0; i + 8 < size; i += 8)
            found |= scan_word(copy_word(to + i, from + i, 8), other);
        found |= scan_word(copy_word(to + size - 8, from + size - 8, 8), other);
    } else if (size >= 4) {
        found = scan_word(copy_word(to, from, 4), other) |
                scan_word(copy_word(to + size - 4, from + size - 4, 4), other);
    } else {
        for (size_t i = 0; i < size; i++)
            found |= scan_word(copy_word(to + i, from + i, 1), other);
    }
    return !(found & SCAN_EACH_BYTE * 0x80);
}
