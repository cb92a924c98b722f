#include "hal/sim/driver/host_ring.h"

#include "common/ascend/driver_abi.h"
#include "common/macros.h"

#include <stdlib.h>
#include <string.h>

bool host_ring_init(struct host_ring *ring)
{
    *ring = (struct host_ring){.bytes = malloc(DRIVER_RING_BYTES), .capacity = DRIVER_RING_BYTES};
    return ring->bytes != NULL;
}

void host_ring_free(struct host_ring *ring)
{
    free(ring->bytes);
    *ring = (struct host_ring){0};
}

void host_ring_limit(struct host_ring *ring, size_t capacity)
{
    ring->capacity = capacity == 0 ? DRIVER_RING_BYTES : MIN_OF(capacity, DRIVER_RING_BYTES);
}

void host_ring_write(struct host_ring *ring, const void *bytes, size_t size)
{
    size_t at = ring->written % DRIVER_RING_BYTES;
    size_t before_wrap = MIN_OF(size, DRIVER_RING_BYTES - at);
    memcpy(ring->bytes + at, bytes, before_wrap);
    memcpy(ring->bytes, (const unsigned char *)bytes + before_wrap, size - before_wrap);
    ring->written += size;

    uint64_t unread = ring->written - ring->read;
    if (unread >= ring->capacity) {
        ring->read = ring->written - unread % ring->capacity;
        ring->delivered = MAX_OF(ring->delivered, ring->read);
    }
}

bool host_ring_deliver(struct host_ring *ring, size_t held_back)
{
    if (ring->written - ring->delivered <= held_back)
        return false;
    ring->delivered = ring->written - held_back;
    return true;
}

size_t host_ring_readable(const struct host_ring *ring)
{
    return ring->delivered - ring->read;
}

size_t host_ring_read(struct host_ring *ring, void *buffer, size_t size)
{
    size_t taken = MIN_OF(size, host_ring_readable(ring));
    size_t at = ring->read % DRIVER_RING_BYTES;
    size_t before_wrap = MIN_OF(taken, DRIVER_RING_BYTES - at);
    memcpy(buffer, ring->bytes + at, before_wrap);
    memcpy((unsigned char *)buffer + before_wrap, ring->bytes, taken - before_wrap);
    ring->read += taken;
    return taken;
}
