#include "client/base/gzip.h"

#include "common/xalloc.h"

#include <stdlib.h>
#define ZLIB_CONST
#include <zlib.h>

enum {
    WINDOW_BITS = 16 + MAX_WBITS, /* 16 asks for gzip's header */
    MEMORY_LEVEL = 8,
};

struct gzip {
    z_stream stream;
    out_drain_fn *drain;
    void *target;
    int error;
    unsigned char piece[GZIP_PIECE_SIZE];
};

struct gzip *gzip_open(int level, out_drain_fn *drain, void *target)
{
    struct gzip *gzip = xcalloc(1, sizeof(*gzip));

    gzip->stream = (z_stream){.next_out = gzip->piece, .avail_out = GZIP_PIECE_SIZE};
    gzip->drain = drain;
    gzip->target = target;
    /* With these arguments it fails only for want of memory. */
    int status = deflateInit2(&gzip->stream, level, Z_DEFLATED, WINDOW_BITS, MEMORY_LEVEL,
                              Z_DEFAULT_STRATEGY);
    return xcheck(status == Z_OK ? gzip : NULL);
}

void gzip_close(struct gzip *gzip)
{
    deflateEnd(&gzip->stream);
    free(gzip);
}

static void pass_piece_on(struct gzip *gzip)
{
    if (!gzip->error)
        gzip->error =
            gzip->drain(gzip->target, gzip->piece, GZIP_PIECE_SIZE - gzip->stream.avail_out);
    gzip->stream.next_out = gzip->piece;
    gzip->stream.avail_out = GZIP_PIECE_SIZE;
}

int gzip_drain(void *filter, const void *data, size_t size)
{
    struct gzip *gzip = filter;

    gzip->stream.next_in = data;
    gzip->stream.avail_in = (uInt)size;
    while (gzip->stream.avail_in && deflate(&gzip->stream, Z_NO_FLUSH) == Z_OK) {
        if (!gzip->stream.avail_out)
            pass_piece_on(gzip);
    }
    return gzip->error;
}

void gzip_end_member(struct gzip *gzip)
{
    while (deflate(&gzip->stream, Z_FINISH) == Z_OK)
        pass_piece_on(gzip);
    pass_piece_on(gzip);
    deflateReset(&gzip->stream);
}
