/*
 * A write buffer for bulk text. A caller reserves room, writes through a plain pointer and commits.
 * The first failure sticks and later output is discarded, so only the final flush needs a check.
 */
#pragma once

#include "common/macros.h"

#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* The most that one call may reserve. */
#define OUT_RESERVE_MAX 4096

/* Takes a full buffer. Returns 0 or an errno value. */
typedef int out_drain_fn(void *target, const void *data, size_t size);

struct out_buffer {
    char *at;
    char *limit;
    char *base;
    uint64_t drained;
    out_drain_fn *drain;
    void *target;
    int error;
};

/* The target stays the caller's and must outlive the buffer. */
void out_init(struct out_buffer *out, out_drain_fn *drain, void *target);
/* Returns 0 or the errno value of the first failure. */
int out_flush(struct out_buffer *out);
/* Flushes and frees. Returns as out_flush does. */
int out_finish(struct out_buffer *out);
void out_write(struct out_buffer *out, const void *data, size_t size);

static inline char *out_reserve(struct out_buffer *out, size_t size)
{
    if (UNLIKELY((size_t)(out->limit - out->at) < size))
        out_flush(out);
    return out->at;
}

static inline void out_commit(struct out_buffer *out, char *end)
{
    out->at = end;
}

static inline uint64_t out_position(const struct out_buffer *out)
{
    return out->drained + (uint64_t)(out->at - out->base);
}

/* Copies short text into reserved room and returns its end. A literal becomes a few moves. */
static inline __attribute__((always_inline)) char *put_literal(char *at, const char *text)
{
    size_t size = strlen(text);

    return (char *)memcpy(at, text, size) + size; /* NOLINT(bugprone-not-null-terminated-result) */
}

static inline __attribute__((always_inline)) void out_literal(struct out_buffer *out,
                                                              const char *text)
{
    out_commit(out, put_literal(out_reserve(out, strlen(text)), text));
}
