/* Samples a process, or the whole host, from /proc, with the caller's own rights. */
#pragma once

#include "hal/host/target.h"

#include <stddef.h>
#include <stdint.h>

enum sampled {
    SAMPLED_CPU,
    SAMPLED_MEMORY,
    SAMPLED_DISK,
    SAMPLED_NETWORK,
    SAMPLED_MACHINE_CPU, /* this and the next cover every process */
    SAMPLED_MACHINE_MEMORY,
    SAMPLED_COUNT
};

enum {
    SAMPLED_OF_PROCESS = (1 << SAMPLED_MACHINE_CPU) - 1
};

struct host_request {
    unsigned sources;     /* a bit for each enum sampled */
    struct target target; /* for SAMPLED_OF_PROCESS; it must outlive the sampler */
    unsigned machine_hertz;
};

/* Takes whole samples of a stream of common/host_streams.h, from one thread at a time. */
struct host_sink {
    void (*deliver)(void *context, const char *stream, const char *text, size_t size);
    void *context;
};

struct host_tally {
    uint64_t received;
    uint64_t lost;
    bool slowed;          /* sampled at under half the rate, to bound the cost */
    struct error failure; /* why it gave nothing or ended early; else its code is ERROR_NONE */
};

struct host_sampler;

/* Returns once every source has its first sample or has failed. */
struct host_sampler *host_sampler_start(const struct host_request *request, struct host_sink sink,
                                        struct error *error);

/* Takes a last sample and frees the sampler. */
void host_sampler_stop(struct host_sampler *sampler, struct host_tally tallies[SAMPLED_COUNT]);
