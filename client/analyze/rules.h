/* What the rules look at, and the functions that their table names. */
#pragma once

#include "client/analyze/advice.h"
#include "client/analyze/idle.h"
#include "common/clock.h"

/* One device of a capture. */
struct subject {
    const struct parsed *parsed;
    const struct capture *capture;
    const struct device *device;
    struct split split;
    struct idle idle;
};

enum {
    LEAST_STAKE_NS = 100000,
    MOST_CULPRITS = 3,
};

#define add_evidence(finding, ...) text_list_format(&(finding)->evidence, __VA_ARGS__)

/* For --time-range. */
static inline double seconds_into(const struct capture *capture, int64_t time)
{
    return (double)(time - capture_main_directory(capture)->begin) / NS_PER_S;
}

typedef void rule_check(const struct subject *subject, struct advice_finding *finding);
typedef const char *rule_lacks(const struct subject *subject);

/* rules_idle.c */
rule_check check_slow_launches, check_short_kernels, check_pauses, check_stalls;
rule_check check_synchronisation, check_copies;
rule_lacks lacks_launches, lacks_calls;

/* rules_kernels.c */
rule_check check_ai_cpu, check_memory_bound, check_scalar_bound, check_blocks, check_conversions;
rule_lacks lacks_pipes, lacks_blocks, lacks_types;

/* rules_system.c */
rule_check check_communication, check_frequency;
rule_lacks lacks_clock;
void check_ranks(const struct ranks *ranks, struct advice_finding *finding);
