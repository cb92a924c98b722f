/* Little-endian fields at any alignment, and a bounds-checked cursor over untrusted bytes. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "every format here is little-endian");

#define BYTES_ACCESSORS(bits)                                                                      \
    static inline uint##bits##_t load_u##bits(const void *base, size_t offset)                     \
    {                                                                                              \
        uint##bits##_t value;                                                                      \
        memcpy(&value, (const char *)base + offset, sizeof(value));                                \
        return value;                                                                              \
    }                                                                                              \
    static inline void store_u##bits(void *base, size_t offset, uint##bits##_t value)              \
    {                                                                                              \
        memcpy((char *)base + offset, &value, sizeof(value));                                      \
    }

BYTES_ACCESSORS(8)
BYTES_ACCESSORS(16)
BYTES_ACCESSORS(32)
BYTES_ACCESSORS(64)

/* Borrowed bytes that are consumed from the front. */
struct cursor {
    const uint8_t *at;
    size_t left;
};

/* The next `size` bytes, or NULL, consuming nothing, if fewer are left. */
static inline const uint8_t *cursor_take(struct cursor *cursor, size_t size)
{
    const uint8_t *bytes = cursor->at;

    if (size > cursor->left)
        return NULL;
    cursor->at += size;
    cursor->left -= size;
    return bytes;
}

static inline bool cursor_read(struct cursor *cursor, void *out, size_t size)
{
    const uint8_t *bytes = cursor_take(cursor, size);

    if (bytes)
        memcpy(out, bytes, size);
    return bytes != NULL;
}
