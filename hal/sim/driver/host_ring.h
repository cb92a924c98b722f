/*
 * The driver's buffer for one channel, in the heap of the process that started it. As in the real
 * driver, a writer that catches up with the reader passes it, and a whole ring of bytes is gone
 * with no error. The caller locks.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Positions count bytes since the start: read <= delivered <= written. */
struct host_ring {
    unsigned char *bytes;
    size_t capacity;
    uint64_t read;
    uint64_t delivered;
    uint64_t written;
};

/* False when memory is short. */
bool host_ring_init(struct host_ring *ring);
void host_ring_free(struct host_ring *ring);

/* Makes the ring overflow at capacity bytes; 0, or more than it has, restores its real size. */
void host_ring_limit(struct host_ring *ring, size_t capacity);

/* Written bytes can be read only once delivered. size is at most DRIVER_RING_BYTES. */
void host_ring_write(struct host_ring *ring, const void *bytes, size_t size);
/* Delivers all but the last held_back bytes. Returns whether that made more readable. */
bool host_ring_deliver(struct host_ring *ring, size_t held_back);

size_t host_ring_readable(const struct host_ring *ring);
size_t host_ring_read(struct host_ring *ring, void *buffer, size_t size);
