/* Values in an instruction's detail, which has no spaces. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* The unit of the unified buffer, and of most moves. */
enum {
    BLOCK_BYTES = 32
};

enum operand {
    OPERAND_XD,
    OPERAND_XN,
    OPERAND_XM,
    OPERAND_XS,
    OPERAND_XT,
};

/* "XM:X4=0x40010", or the 310P's "xmValue:0x40010". */
bool operand_value(const char *detail, enum operand operand, uint64_t *value);

/* The number after `key`. With 0x it is hexadecimal in any case. */
bool operand_number(const char *detail, const char *key, int base, uint64_t *value);

/* Bytes in an element of the instruction's data type, or 0. */
unsigned operand_element_bytes(const char *detail, bool on_310p);

static inline uint64_t bits_of(uint64_t value, unsigned first, unsigned count)
{
    return value >> first & ((UINT64_C(1) << count) - 1);
}
