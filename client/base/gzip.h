/* A filter that stands between an out_buffer and its target, and compresses what passes. */
#pragma once

#include "common/out_buffer.h"

/* The target gets pieces of this size, but for a member's last. Base64 needs groups of three. */
#define GZIP_PIECE_SIZE (48 * KIB)

/* `level` is zlib's, from 1 to 9. */
struct gzip *gzip_open(int level, out_drain_fn *drain, void *target);
void gzip_close(struct gzip *gzip);

/* An out_drain_fn. */
int gzip_drain(void *filter, const void *data, size_t size);

/* Completes a gzip member; what follows begins another. */
void gzip_end_member(struct gzip *gzip);
