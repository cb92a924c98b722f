/* Durations added up by kind: of operators, of collectives and of calls. */
#pragma once

#include "client/parse/capture.h"
#include "client/parse/usage.h"

/* Times are nanoseconds. */
struct tally {
    string_id name;
    string_id detail; /* an operator's task type, a call's level */
    uint64_t count;
    int64_t total;
    int64_t shortest;
    int64_t longest;
    int64_t mean;
    double variance; /* about the mean as it is rounded here */
    double share;    /* percent of the list's total */
};

/* The caller frees a list with array_free. */
struct tally_list ARRAY_OF(struct tally);

/* By operator type and task type, the largest total first. A NULL device stands for the host. */
struct tally_list tally_operators(const struct capture *capture, const struct device *device);

/* By type, the largest total first. */
struct tally_list tally_collectives(const struct capture *capture, const struct device *device);

/* By name and thread, which is the detail; the largest total first. */
struct tally_list tally_os_calls(const struct usage *usage);

/* By name and level, in the byte order of those. */
struct tally_list tally_apis(const struct capture *capture);
