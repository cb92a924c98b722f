/*
 * Replay. Every run starts from the same device memory and at least one is made, so the application
 * finds what a single run leaves, however early the measurement ends.
 */
#pragma once

#include "client/probe/replay/memory.h"
#include "client/probe/replay/ticket.h"

/* The caller fills the first group and zeroes the rest. */
struct measurement {
    struct device *device;
    const struct launch *launch; /* one kernel, or a captured range */
    const struct launch *server; /* of an MC2 kernel; it has been launched once */
    struct ticket *tickets;      /* for each kernel that `launch` runs */
    size_t ticket_count;

    struct snapshot snapshot;
    struct snapshot outcome; /* what the first run of an MC2 kernel left */
    void *sweep;             /* memory whose reading empties the L2 cache */
    size_t runs;
    int32_t status; /* of the last run */
};

/* Needs the device's lock. Finishes the tickets, and gives the status for the application. */
int32_t measure(struct measurement *measurement);
