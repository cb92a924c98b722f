/* Sets the devices of one or several captures side by side. Times are nanoseconds. */
#pragma once

#include "client/analyze/split.h"
#include "client/analyze/units.h"
#include "client/parse/parsed.h"

enum {
    NO_RANK_ID = -1
};

struct rank {
    char *capture;
    int64_t id; /* as the capture gives it, or NO_RANK_ID */
    struct split split;
    struct split at_work;
    uint64_t work; /* a fingerprint of its kernels */
    string_id host;
    struct interval collected;

    /* Of the collectives that other ranks also ran, known after ranks_compare. */
    uint64_t shared;
    uint64_t last_to_arrive;
    double delay;       /* how much longer they took on the others; negative if this rank waited */
    double worst_delay; /* the same for whichever rank came last to each */
};

struct rank_arrival {
    uint32_t collective;
    uint32_t rank;
    int64_t duration;
};

/* Empty when all zeros. */
struct ranks {
    struct ARRAY_OF(struct rank) list;
    struct ARRAY_OF(struct rank_arrival) arrivals;
    struct pool collectives;
    struct pool hosts;

    bool several_runs;       /* so they are not compared */
    bool comparable;         /* some ranks share collectives, or all ran the same kernels */
    const struct rank *slow; /* NULL if none stands out */
    double lost;             /* what it costs the others */
};

/* Keeps nothing of `parsed`. */
void ranks_add(struct ranks *ranks, const struct parsed *parsed);

/* Also puts the list in order of rank. Nothing may be added afterwards. */
void ranks_compare(struct ranks *ranks);

/* "rank 3", or without an id "device 3". */
struct phrase rank_phrase(const struct rank *rank);

/* A sentence that names the slow rank, which there must be. The caller frees it. */
char *ranks_describe_slow(const struct ranks *ranks);

/* The median of a time over all ranks but `except`, if any; `field` is an offset in its `at_work`.
 */
double ranks_typical(const struct ranks *ranks, const struct rank *except, size_t field);

/* Adds "ranks" and "slow_rank" to an open object. */
void ranks_put_json(struct json_writer *json, const struct ranks *ranks);
void ranks_free(struct ranks *ranks);
