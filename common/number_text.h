/*
 * Numbers as decimal text, without printf or the locale. Each function writes at `at`, which must
 * have NUMBER_TEXT_MAX bytes of room, and returns the end of the text. Nothing is NUL-terminated.
 */
#pragma once

#include "common/bytes.h"

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#define NUMBER_TEXT_MAX 48
#define NUMBER_DECIMALS_MAX 9

#define NUMBER_GROUP 100000000U
#define NUMBER_ASCII_ZEROS 0x3030303030303030U

/* The eight digits of a value below NUMBER_GROUP, one a byte, the leading digit lowest. */
static inline uint64_t number_digits(uint32_t value)
{
    /* Divide by 10000, 100 and 10 in ever narrower lanes; the multiplications are reciprocals. */
    uint64_t fours = value / 10000 | (uint64_t)(value % 10000) << 32;
    uint64_t hundreds = (fours * 10486 >> 20) & 0x0000007F0000007FU;
    uint64_t pairs = hundreds | (fours - hundreds * 100) << 16;
    uint64_t tens = (pairs * 103 >> 10) & 0x000F000F000F000FU;

    return tens | (pairs - tens * 10) << 8;
}

/* The last `count` (1 to 8) of those digits. */
static inline char *put_digits(char *at, uint64_t digits, unsigned count)
{
    uint64_t text = (digits | NUMBER_ASCII_ZEROS) >> (64 - 8 * count);

    memcpy(at, &text, sizeof(text));
    return at + count;
}

static inline char *put_small_uint(char *at, uint32_t value)
{
    uint64_t digits = number_digits(value);
    unsigned zeros = (unsigned)__builtin_ctzll(digits | UINT64_C(1) << 56) / 8;

    return put_digits(at, digits, 8 - zeros);
}

char *put_large_uint(char *at, uint64_t value);

static inline char *put_uint(char *at, uint64_t value)
{
    return value < NUMBER_GROUP ? put_small_uint(at, (uint32_t)value) : put_large_uint(at, value);
}

/* Writes the sign, if any, and gives the magnitude. */
static inline uint64_t put_sign(char **at, int64_t value)
{
    if (value >= 0)
        return (uint64_t)value;
    *(*at)++ = '-';
    return -(uint64_t)value;
}

static inline char *put_int(char *at, int64_t value)
{
    uint64_t magnitude = put_sign(&at, value);

    return put_uint(at, magnitude);
}

/* A count of thousandths below NUMBER_GROUP. With `trim`, zeros after the first decimal go. */
static inline char *put_small_thousandths(char *at, uint32_t value, bool trim)
{
    uint64_t digits = number_digits(value);
    uint64_t text = digits | NUMBER_ASCII_ZEROS;
    unsigned leading = (unsigned)__builtin_ctzll(digits | UINT64_C(1) << 32) / 8;
    unsigned trailing = trim ? (unsigned)__builtin_clzll(digits | UINT64_C(1) << 40) / 8 : 0;

    store_u64(at, 0, text >> 8 * leading);
    at += 5 - leading;
    store_u32(at, 0, (uint32_t)(text >> 40 << 8) | '.');
    return at + 4 - trailing;
}

/* The last eight digits, with the point before the last three. */
static inline char *put_last_thousandths(char *at, uint64_t value)
{
    uint64_t text = number_digits((uint32_t)(value % NUMBER_GROUP)) | NUMBER_ASCII_ZEROS;

    store_u64(at, 0, text);
    store_u32(at, 5, (uint32_t)(text >> 40 << 8) | '.');
    return at + 9;
}

char *put_large_thousandths(char *at, int64_t value);

/* value / 1000 with exactly three decimals: nanoseconds as microseconds. */
static inline char *put_thousandths(char *at, int64_t value)
{
    return (uint64_t)value < NUMBER_GROUP ? put_small_thousandths(at, (uint32_t)value, false)
                                          : put_large_thousandths(at, value);
}

/* A finite value, rounded to 1..NUMBER_DECIMALS_MAX decimals. */
char *put_fixed(char *at, double value, unsigned decimals);

/* Drops the trailing zeros of a number that ends at `end` and has decimals, keeping one decimal. */
static inline char *trim_zeros(char *end)
{
    while (end[-1] == '0' && end[-2] != '.')
        end--;
    return end;
}

/* value / 1000 with one to three decimals. */
static inline char *put_short_thousandths(char *at, int64_t value)
{
    return (uint64_t)value < NUMBER_GROUP ? put_small_thousandths(at, (uint32_t)value, true)
                                          : trim_zeros(put_large_thousandths(at, value));
}

/* A finite value, rounded to three decimals and written with one to three. */
static inline char *put_short_real(char *at, double value)
{
    double thousandths = value * 1000 + 0.5;

    return thousandths >= 0 && thousandths < NUMBER_GROUP
               ? put_small_thousandths(at, (uint32_t)thousandths, true)
               : trim_zeros(put_fixed(at, value, 3));
}

/* The digits that times close to each other begin with. It starts as all zeros. */
struct leading_digits {
    uint64_t value;
    size_t length;
    char text[16];
};

/* As put_thousandths, but faster for a run of large values that differ little. */
static inline char *put_near_thousandths(char *at, int64_t value, struct leading_digits *leading)
{
    if (value < NUMBER_GROUP)
        return put_thousandths(at, value);
    if ((uint64_t)value / NUMBER_GROUP != leading->value) {
        leading->value = (uint64_t)value / NUMBER_GROUP;
        leading->length = (size_t)(put_uint(leading->text, leading->value) - leading->text);
    }
    memcpy(at, leading->text, sizeof(leading->text));
    return put_last_thousandths(at + leading->length, (uint64_t)value);
}
