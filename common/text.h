/* Small string helpers that allocate nothing. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define TEXT_NAME_CHARACTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_"

static inline bool text_equal(const char *a, const char *b)
{
    return strcmp(a, b) == 0;
}

static inline bool text_starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

/* How many bytes of a byte order mark the text begins with. */
static inline size_t text_bom_length(const char *text)
{
    return text_starts_with(text, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
}

bool text_ends_with(const char *text, const char *suffix);

/* Always terminates; false if `text` was cut. */
bool text_copy(char *out, size_t size, const char *text);

/* Decimal digits and nothing else. False on anything other, or on overflow. */
bool text_to_u64(const char *text, uint64_t *value);

/* Bytes in the valid UTF-8 character at `text`, or 0. `available` is at least 1. */
size_t text_utf8_length(const char *text, size_t available);

/*
 * Copies `text` with control characters, direction overrides and invalid UTF-8 as \xNN, cutting it
 * to fit. Returns the length.
 */
size_t text_printable(char *out, size_t size, const char *text);

/* Fills `out` with letters from A to `last` and a NUL, for a name that no other process makes. */
void text_random_letters(char *out, size_t size, char last);
