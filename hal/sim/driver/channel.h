/* A channel that this process runs. */
#pragma once

#include "hal/sim/driver/channel_setup.h"
#include "hal/sim/driver/host_ring.h"
#include "hal/sim/machine/machine.h"

struct channel {
    struct channel_setup setup;
    unsigned physical;
    struct host_ring ring;
    struct channel_totals totals;
    struct sampler *sampler; /* NULL on a channel of per-task records */
    bool announced;          /* the next poll reports it, once */
    bool stopping;
    bool vanished;
};

/* Writes one record: the layout, padded with zeros to `size`. */
static inline void channel_append(struct channel *channel, const void *layout, size_t layout_size,
                                  size_t size)
{
    static const char zeros[HOST_ADDITIONAL_SIZE];

    host_ring_write(&channel->ring, layout, layout_size);
    host_ring_write(&channel->ring, zeros, size - layout_size);
    channel->totals.records++;
}

static inline void channel_write(struct channel *channel, const void *record, size_t size)
{
    channel_append(channel, record, size, size);
}
