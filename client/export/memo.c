#include "client/export/memo.h"

/* Beyond a processor's caches, fetching a run costs as much as formatting it. */
#define MEMO_BYTES (4 * MIB)

void memo_keep(struct memo *memo, const struct out_buffer *out)
{
    size_t size = out_position(out) - memo->missed_position;
    size_t offset = memo->runs.count;

    if (memo->missed_position < out->drained || size > OUT_RESERVE_MAX || offset > MEMO_BYTES)
        return;
    char *run = array_extend(&memo->runs, sizeof(uint16_t) + size);
    store_u16(run, 0, (uint16_t)size);
    memcpy(run + sizeof(uint16_t), out->at - size, size);
    map_put(&memo->offsets, memo->missed_key, (uint32_t)offset);
}

void memo_free(struct memo *memo)
{
    map_free(&memo->offsets);
    array_free(&memo->runs);
}
