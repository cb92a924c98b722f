/*
 * Keeps runs of formatted output by key, so that what many rows share is formatted once:
 *
 *     if (!memo_recall(&memo, out, key)) {
 *         ... write to out ...
 *         memo_keep(&memo, out);
 *     }
 *
 * A memo that is all zeros is empty and ready. Its size is bounded: a run may not be kept.
 */
#pragma once

#include "client/base/map.h"
#include "common/bytes.h"
#include "common/out_buffer.h"

struct memo {
    struct map offsets;
    struct byte_list runs; /* each after its 16-bit size */
    uint64_t missed_key;
    uint64_t missed_position;
};

static inline bool memo_recall(struct memo *memo, struct out_buffer *out, uint64_t key)
{
    uint32_t offset = map_get(&memo->offsets, key);

    if (offset == NO_ROW) {
        memo->missed_key = key;
        memo->missed_position = out_position(out);
        return false;
    }
    size_t size = load_u16(memo->runs.items, offset);
    out_commit(out, mempcpy(out_reserve(out, size), memo->runs.items + offset + 2, size));
    return true;
}

/* Keeps what was written since the recall that failed. */
void memo_keep(struct memo *memo, const struct out_buffer *out);
void memo_free(struct memo *memo);
