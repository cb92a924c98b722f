/* Where the time of collectives goes, and how much they move over each link. Times are nanoseconds.
 */
#pragma once

#include "client/parse/capture.h"

/* SDMA is a copy over a link of no known kind. A local copy stays on the chip. */
enum link_kind {
    LINK_RDMA,
    LINK_HCCS,
    LINK_PCIE,
    LINK_SDMA,
    LINK_SIO,
    LINK_LOCAL,
    LINK_KINDS,
};

struct volume {
    double bytes;
    double time;
    uint64_t count;
};

struct packet_size {
    uint64_t bytes;
    struct volume volume;
};

struct link_use {
    struct volume volume; /* that of SDMA includes HCCS, PCIe and SIO */
    uint64_t large_packets;
    struct ARRAY_OF(struct packet_size) sizes;
    struct map size_rows;
};

struct rank_pair {
    uint32_t source;
    uint32_t destination;
    enum link_kind link; /* of the latest transfer */
    struct volume volume;
};

/* Of one collective, or of several together. Empty when all zeros. */
struct communication {
    /* These come from the plane of the master stream alone. */
    int64_t start; /* of the collective that was added last */
    double elapsed;
    double transit;
    double wait;
    double synchronization; /* the part of the wait before the first transfer */

    struct link_use links[LINK_KINDS];
    struct ARRAY_OF(struct rank_pair) pairs;
    struct map pair_rows;
};

/* Whether the capture describes the collective's tasks, which it does not at level 0. */
bool communication_is_known(const struct capture *capture, const struct device *device,
                            const struct collective *collective);

/* The collective must be known. */
void communication_add(struct communication *sum, const struct capture *capture,
                       const struct device *device, const struct collective *collective);
void communication_free(struct communication *sum);

const char *link_name(enum link_kind link);
