/* One raw stream, written as numbered slices that each hold whole records. */
#pragma once

#include "client/collect/storage_limit.h"
#include "common/error.h"
#include "common/record.h"

enum {
    SLICES_BUFFER_BYTES = 256 << 10
};

struct slices {
    char *stem; /* the path up to ".slice_<n>" */
    int root_fd;
    const char *root_path;
    struct storage_limit *limit;
    int fd;
    unsigned number;
    uint64_t size; /* of the open slice */
    size_t held;
    int failure; /* the first errno; nothing is written after it */
    uint8_t buffer[SLICES_BUFFER_BYTES];
};

_Static_assert((size_t)RECORD_MAX_PAYLOAD * 2 < SLICES_BUFFER_BYTES, "any record or line fits");

/*
 * No file is made until there is data. `stem` is relative to the root, whose descriptor and path
 * must outlive it. `limit` may be NULL.
 */
struct slices *slices_create(int root_fd, const char *stem, struct storage_limit *limit,
                             const char *root_path);

void slices_flush(struct slices *slices);

/* Room for one record, which the caller must fill. */
static inline uint8_t *slices_extend(struct slices *slices, size_t size)
{
    if (UNLIKELY(slices->held + size > SLICES_BUFFER_BYTES))
        slices_flush(slices);
    slices->held += size;
    return slices->buffer + slices->held - size;
}

/* Flushes, and closes the last slice. */
void slices_finish(struct slices *slices);
void slices_free(struct slices *slices);
