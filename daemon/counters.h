/* Totals since profd started, for `msprof status`. */
#pragma once

#include <stdint.h>

struct counters {
    uint64_t jobs_started;
    uint64_t jobs_ended;
    uint64_t jobs_refused;
    uint64_t peers_refused;
    uint64_t bytes;
    uint64_t dropped_records;
    uint64_t dropped_bytes;
};

extern struct counters counters;
