#include "common/out_buffer.h"

#include "common/xalloc.h"

#include <stdlib.h>

/* Small enough to stay in a core's cache between being filled and being copied by the kernel. */
#define BUFFER_SIZE (256 * KIB)

void out_init(struct out_buffer *out, out_drain_fn *drain, void *target)
{
    char *base = xmalloc(BUFFER_SIZE);

    *out = (struct out_buffer){
        .at = base, .limit = base + BUFFER_SIZE, .base = base, .drain = drain, .target = target};
}

int out_flush(struct out_buffer *out)
{
    size_t size = (size_t)(out->at - out->base);

    if (size && !out->error)
        out->error = out->drain(out->target, out->base, size);
    out->drained += size;
    out->at = out->base;
    return out->error;
}

int out_finish(struct out_buffer *out)
{
    int error = out_flush(out);

    free(out->base);
    *out = (struct out_buffer){0};
    return error;
}

void out_write(struct out_buffer *out, const void *data, size_t size)
{
    const char *next = data;

    while (size) {
        char *at = out_reserve(out, 1);
        size_t room = (size_t)(out->limit - at);
        size_t part = MIN_OF(size, room);

        memcpy(at, next, part);
        out_commit(out, at + part);
        next += part;
        size -= part;
    }
}
