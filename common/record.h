/* The envelope of everything that travels from a source through a ring and profd to msprof. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* The numbers travel in the protocol and never change. */
enum record_kind {
    RECORD_UNKNOWN = 0,    /* never sent */
    RECORD_API = 1,        /* struct host_api */
    RECORD_COMPACT = 2,    /* a compact host record */
    RECORD_ADDITIONAL = 3, /* an additional host record */
    RECORD_STRING = 4,     /* u64 id, then the text */
    RECORD_TYPE_NAME = 5,  /* u64 record_type_key, then the name */
    RECORD_FRAMEWORK = 6,  /* a framework's operator */
    RECORD_CHANNEL = 7,    /* whole records of a device channel */
    RECORD_NOTE = 8,       /* u64 id, then a line for the user */
    RECORD_PROBLEM = 9,    /* a line that says what was lost */
    RECORD_MARKER = 10,    /* struct marker_record, then the message */
    RECORD_KIND_END,
};

enum record_flag {
    RECORD_AGING = 0x1,
    RECORD_VITAL = 0x2, /* later records depend on it, so it may use a ring's reserved room */
};

enum {
    RECORD_ALIGNMENT = 8,
    RECORD_MAX_TEXT = 64 << 10,
    RECORD_MAX_PAYLOAD = RECORD_MAX_TEXT + 64,
};

struct record_header {
    uint32_t size; /* of the payload, which is padded to RECORD_ALIGNMENT */
    uint8_t kind;
    uint8_t flags;
    uint8_t device; /* RECORD_CHANNEL only: the physical id, and the channel */
    uint8_t channel;
};

static inline uint64_t record_type_key(uint32_t level, uint32_t type)
{
    return (uint64_t)type << 32 | level;
}

/* Bytes from one header to the next. */
static inline size_t record_span(size_t payload_size)
{
    return sizeof(struct record_header) +
           ((payload_size + RECORD_ALIGNMENT - 1) & ~(size_t)(RECORD_ALIGNMENT - 1));
}
