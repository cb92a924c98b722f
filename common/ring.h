/*
 * A single-producer ring of records in a sealed memfd. The application writes and profd reads, so
 * what was committed outlives the writer. Positions count bytes and never wrap.
 */
#pragma once

#include "common/error.h"
#include "common/record.h"

#include <stdatomic.h>
#include <sys/uio.h>

enum {
    RING_HEADER_BYTES = 64 << 10, /* whole pages on every aarch64 kernel too */
    RING_SMALL_BYTES = 512 << 10,
    RING_LARGE_BYTES = 4 << 20,
    RING_VITAL_ROOM = 128 << 10, /* only for RECORD_VITAL */
    RING_SLACK = 64,             /* never used, so that a full ring fits one frame */
    RING_LOSS_SLOTS = 256,
    RING_CACHE_LINE = 128,
};

/* What a ring had no room for. `source` is ring_loss_source(); a free slot has 0. */
struct ring_loss {
    _Atomic uint64_t source;
    _Atomic uint64_t count;
};

/* The layout is part of the protocol. */
struct ring_shared {
    _Alignas(RING_CACHE_LINE) _Atomic uint64_t head;
    _Alignas(RING_CACHE_LINE) _Atomic uint64_t tail;
    _Atomic uint32_t writer_waits; /* a futex */
    _Alignas(RING_CACHE_LINE) struct ring_loss losses[RING_LOSS_SLOTS];
};

static inline uint32_t ring_loss_source(struct record_header header)
{
    return header.kind | (uint32_t)header.device << 8 | (uint32_t)header.channel << 16;
}

static inline struct record_header ring_loss_header(uint64_t source)
{
    return (struct record_header){.kind = (uint8_t)source,
                                  .device = (uint8_t)(source >> 8),
                                  .channel = (uint8_t)(source >> 16)};
}

struct ring_writer {
    struct ring_shared *shared;
    uint8_t *data; /* mapped twice in a row, so that no record is split */
    uint64_t capacity;
    uint64_t head;
    uint64_t quick_limit; /* up to here, appending need not look at the tail */
    uint64_t next_bell;
};

/* Returns the memfd, which the caller passes on and closes, or -1. A fork does not inherit it. */
int ring_create(struct ring_writer *writer, size_t capacity, struct error *error);
void ring_destroy(struct ring_writer *writer);

static inline bool ring_fits_quickly(const struct ring_writer *writer, size_t size)
{
    return writer->head + record_span(size) <= writer->quick_limit;
}

/* Looks at the tail. *ring_bell says that enough was written to be worth waking the reader. */
bool ring_fits(struct ring_writer *writer, size_t size, bool vital, bool *ring_bell);

/* Sleeps until the reader takes something, or for at most `timeout_ns`. */
void ring_wait(struct ring_writer *writer, int64_t timeout_ns);

/* Counts a record that did not fit: its bytes for a channel, else 1. */
void ring_count_loss(struct ring_writer *writer, struct record_header header);

/* Where the next record goes, once it is known to fit. */
static inline struct record_header *ring_slot(const struct ring_writer *writer)
{
    return (struct record_header *)(writer->data + (writer->head & (writer->capacity - 1)));
}

static inline void ring_commit(struct ring_writer *writer, size_t size)
{
    writer->head += record_span(size);
    atomic_store_explicit(&writer->shared->head, writer->head, memory_order_release);
}

/* The reader keeps its own tail and checks every head, since the writer may be hostile. */
struct ring_reader {
    struct ring_shared *shared;
    uint64_t capacity;
    uint64_t tail;
};

/* Never blocks, whatever `fd` is. The descriptor stays the caller's. */
bool ring_attach(struct ring_reader *reader, int fd, struct error *error);
void ring_detach(struct ring_reader *reader);

/* All committed records, as two pieces that may be empty. False if the head is corrupt. */
bool ring_peek(const struct ring_reader *reader, struct iovec pieces[2]);
void ring_consume(struct ring_reader *reader, size_t size);
