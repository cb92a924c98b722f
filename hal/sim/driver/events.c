#include "hal/sim/driver/events.h"

#include "hal/sim/core/model.h"

#include <stddef.h>
#include <sys/param.h>

#define NONE UINT16_MAX

#define GM_READS ACTIVITY_GM_TO_UB_BYTES, ACTIVITY_GM_TO_L1_BYTES
#define GM_WRITES ACTIVITY_UB_TO_GM_BYTES, ACTIVITY_L0C_TO_GM_BYTES
#define CACHE_READS ACTIVITY_CACHE_READ_HITS, ACTIVITY_CACHE_READ_MISSES
#define CACHE_WRITES ACTIVITY_CACHE_WRITE_HITS, ACTIVITY_CACHE_WRITE_MISSES
#define CACHE_HITS ACTIVITY_CACHE_READ_HITS, ACTIVITY_CACHE_WRITE_HITS

enum {
    MAX_TERMS = 4
};

/* An event counts its activities in steps of `per_count`, which the metric formulas undo. */
static const struct {
    uint16_t event;
    uint16_t v6_event;
    uint16_t per_count;
    enum activity activities[MAX_TERMS];
} core_events[] = {
    {0x8, 0x501, 1, {ACTIVITY_VECTOR_CYCLES}},
    {0x12c, 0x502, 1, {ACTIVITY_VECTOR_CYCLES}},
    {0x9, 0x1, 1, {ACTIVITY_SCALAR_CYCLES}},
    {0xa, 0x301, 1, {ACTIVITY_CUBE_CYCLES}},
    {0x416, NONE, 1, {ACTIVITY_CUBE_CYCLES}},
    {0xb, 0x701, 1, {ACTIVITY_MTE1_CYCLES}},
    {0x302, NONE, 1, {ACTIVITY_MTE1_CYCLES}},
    {0xc, 0x202, 1, {ACTIVITY_MTE2_CYCLES}},
    {0xd, 0x203, 1, {ACTIVITY_MTE3_CYCLES}},
    {0x303, 0x714, 1, {ACTIVITY_FIXPIPE_CYCLES}},
    {0x54, 0x34, 1, {ACTIVITY_INSTRUCTIONS}},
    {0x55, 0x35, 1, {ACTIVITY_ICACHE_MISSES}},
    {0x49, 0x323, 1, {ACTIVITY_CUBE_FRACTALS}},
    {0x4b, NONE, 1, {ACTIVITY_VECTOR_REPEATS}},
    {0x64, 0x540, 1, {ACTIVITY_GROUP_CONFLICTS}},
    {0x65, 0x556, 1, {ACTIVITY_BANK_CONFLICTS}},

    {0x1, NONE, 1, {ACTIVITY_VECTOR_REPEATS}},
    {0x3, NONE, 1, {ACTIVITY_CUBE_FRACTALS}},
    {0x408, NONE, 1, {ACTIVITY_CUBE_FRACTALS}},
    {0x4, NONE, 1, {ACTIVITY_MTE1_INSTRUCTIONS}},
    {0x5, NONE, 1, {ACTIVITY_MTE2_INSTRUCTIONS}},
    {0x6, NONE, 1, {ACTIVITY_MTE3_INSTRUCTIONS}},
    {0x20e, NONE, 1, {ACTIVITY_FIXPIPE_INSTRUCTIONS}},
    {0x70, NONE, 1, {ACTIVITY_SCALAR_CYCLES}}, /* it never issues two at once */
    {0x57, NONE, 1, {ACTIVITY_SCALAR_WAIT_CYCLES}},
    {0x58, NONE, 1, {ACTIVITY_CUBE_WAIT_CYCLES}},
    {0x59, NONE, 1, {ACTIVITY_VECTOR_WAIT_CYCLES}},
    {0x5a, NONE, 1, {ACTIVITY_MTE1_WAIT_CYCLES}},
    {0x5b, NONE, 1, {ACTIVITY_MTE2_WAIT_CYCLES}},
    {0x5c, NONE, 1, {ACTIVITY_MTE3_WAIT_CYCLES}},
    {0x700, NONE, 1, {ACTIVITY_CROSS_CORE_WAIT_CYCLES}},
    {0x6b, NONE, 1, {ACTIVITY_MTE1_STALL_CYCLES}},
    {0x6c, NONE, 1, {ACTIVITY_MTE2_STALL_CYCLES}},
    {0x6d, NONE, 1, {ACTIVITY_MTE3_STALL_CYCLES}},
    {0x6e, NONE, 1, {ACTIVITY_CUBE_STALL_CYCLES}},
    {0x6f, NONE, 1, {ACTIVITY_VECTOR_STALL_CYCLES}},

    {0x12, 0x422, 8, {GM_READS}},
    {0x13, 0x423, 8, {GM_WRITES}},
    {0xf, NONE, 256, {GM_READS}},
    {0x10, NONE, 256, {GM_WRITES}},
    {0x50d, NONE, 128, {GM_READS}},
    {0x50c, NONE, 128, {GM_WRITES}},
    {0x15, 0x56f, 128, {ACTIVITY_UB_TO_GM_BYTES}},
    {0x16, 0x570, 128, {ACTIVITY_GM_TO_UB_BYTES}},
    {0x3d, NONE, 128, {ACTIVITY_UB_TO_GM_BYTES}},
    {0x3e, NONE, 128, {ACTIVITY_GM_TO_UB_BYTES}},
    {0x1a5, 0x204, 16, {ACTIVITY_UB_TO_GM_BYTES}},
    {0x1a6, 0x206, 16, {ACTIVITY_GM_TO_UB_BYTES}},
    {0x43, 0x571, 32, {ACTIVITY_VECTOR_READ_BYTES}},
    {0x17f, NONE, 32, {ACTIVITY_VECTOR_READ_BYTES}},
    {0x44, NONE, 32, {ACTIVITY_VECTOR_WRITE_BYTES}},
    {0x191, NONE, 32, {ACTIVITY_VECTOR_WRITE_BYTES}},
    {NONE, 0x572, 16, {ACTIVITY_VECTOR_WRITE_BYTES}},

    {0x31, 0x707, 512, {ACTIVITY_L1_TO_L0A_BYTES, ACTIVITY_L1_TO_L0B_BYTES}},
    {0x32, 0x709, 256, {ACTIVITY_GM_TO_L1_BYTES}},
    {0x1c, 0x703, 512, {ACTIVITY_L1_TO_L0A_BYTES}},
    {0x22, 0x705, 256, {ACTIVITY_L1_TO_L0B_BYTES}},
    {0x1b, 0x304, 1, {ACTIVITY_CUBE_FRACTALS}},
    {0x21, 0x306, 1, {ACTIVITY_CUBE_FRACTALS}},
    {0x2a, 0x308, 1, {ACTIVITY_CUBE_FRACTALS}},
    {0x28, NONE, 1024, {ACTIVITY_L0C_TO_GM_BYTES}},
    {0x27, 0x30a, 256, {ACTIVITY_L0C_TO_GM_BYTES}},
    {0x2c, NONE, 512, {ACTIVITY_L0C_TO_GM_BYTES}},
    {0x20c, NONE, 128, {ACTIVITY_L0C_TO_GM_BYTES}},

    {0x500, 0x42a, 1, {ACTIVITY_CACHE_WRITE_HITS}},
    {0x502, 0x42b, 1, {ACTIVITY_CACHE_WRITE_MISSES}},
    {0x504, 0x424, 1, {ACTIVITY_CACHE_READ_HITS}},
    {0x506, 0x425, 1, {ACTIVITY_CACHE_READ_MISSES}},
    {NONE, 0x426, 1, {ACTIVITY_CACHE_VICTIMS}},
};

/* Where the formulas of `msprof op` give an event another meaning than those of `msprof`. */
static const struct operator_event {
    enum chip_family family;
    uint16_t event;
    uint16_t weight; /* of one of the activities' units */
    uint16_t per_count;
    enum activity activities[MAX_TERMS];
} operator_events[] = {
    {CHIP_FAMILY_STARS, 0x13, 1, 512, {ACTIVITY_L0C_TO_GM_BYTES}},
    {CHIP_FAMILY_STARS, 0x1c, 1, 256, {ACTIVITY_L1_TO_L0A_BYTES}},
    {CHIP_FAMILY_STARS, 0x22, 1, 128, {ACTIVITY_L1_TO_L0B_BYTES}},
    {CHIP_FAMILY_STARS, 0x31, 1, 256, {ACTIVITY_L1_TO_L0A_BYTES, ACTIVITY_L1_TO_L0B_BYTES}},
    {CHIP_FAMILY_STARS, 0x43, 1, 256, {ACTIVITY_VECTOR_READ_BYTES}},
    {CHIP_FAMILY_STARS, 0x44, 1, 256, {ACTIVITY_VECTOR_WRITE_BYTES}},
    {CHIP_FAMILY_STARS, 0x504, 1, 128, {ACTIVITY_CACHE_READ_HIT_BYTES}},
    {CHIP_FAMILY_STARS, 0x506, MODEL_CACHE_LINE_BYTES, 128, {ACTIVITY_CACHE_READ_MISSES}},

    {CHIP_FAMILY_HWTS, 0x12, 1, 512, {GM_READS}},
    {CHIP_FAMILY_HWTS, 0x13, 1, 512, {GM_WRITES}},
    {CHIP_FAMILY_HWTS, 0x22, 1, 128, {ACTIVITY_L1_TO_L0B_BYTES}},
    {CHIP_FAMILY_HWTS, 0x3d, 1, 16, {ACTIVITY_UB_TO_GM_BYTES}},
    {CHIP_FAMILY_HWTS, 0x3e, 1, 16, {ACTIVITY_GM_TO_UB_BYTES}},
};

/* In turn: STARS chips, 310P, 910A and V6 chips. */
static const struct {
    uint16_t event;
    enum activity activities[MAX_TERMS];
} cache_events[] = {
    {0xfb, {CACHE_READS}},
    {0xfc, {CACHE_WRITES}},
    {0x90, {ACTIVITY_CACHE_READ_HITS}},
    {0x91, {ACTIVITY_CACHE_WRITE_HITS}},
    {0x9c, {ACTIVITY_CACHE_VICTIMS}},

    {0x78, {CACHE_READS}},
    {0x79, {CACHE_WRITES}},
    {0x6a, {CACHE_HITS}},
    {0x71, {ACTIVITY_CACHE_VICTIMS}},

    {0x59, {CACHE_READS, CACHE_WRITES}},
    {0x5b, {CACHE_HITS}},
    {0x5c, {ACTIVITY_CACHE_VICTIMS}},

    {0x0, {CACHE_READS, CACHE_WRITES}},
    {0x81, {ACTIVITY_CACHE_READ_MISSES}},
    {0x82, {ACTIVITY_CACHE_WRITE_MISSES}},
    {0x75, {ACTIVITY_CACHE_VICTIMS}},
};

static uint64_t sum_of(const enum activity terms[MAX_TERMS], const uint64_t *activity)
{
    uint64_t sum = 0;

    for (size_t i = 0; i < MAX_TERMS && terms[i] != ACTIVITY_NONE; i++)
        sum += activity[terms[i]];
    return sum;
}

uint64_t events_count_on_core(const struct sim_chip *chip, uint32_t event,
                              const uint64_t activity[ACTIVITY_COUNT])
{
    bool v6 = sim_chip_facts(chip)->family == CHIP_FAMILY_V6;

    for (size_t i = 0; i < COUNT_OF(core_events) && event != NONE; i++) {
        if ((v6 ? core_events[i].v6_event : core_events[i].event) == event)
            return sum_of(core_events[i].activities, activity) / core_events[i].per_count;
    }
    return 0;
}

/* These round up, so that the formulas' differences of events are never negative. */
uint64_t events_count_for_operator(const struct sim_chip *chip, uint32_t event,
                                   const uint64_t activity[ACTIVITY_COUNT])
{
    for (size_t i = 0; i < COUNT_OF(operator_events); i++) {
        const struct operator_event *row = &operator_events[i];

        if (row->family == sim_chip_facts(chip)->family && row->event == event)
            return howmany(sum_of(row->activities, activity) * row->weight, row->per_count);
    }
    return events_count_on_core(chip, event, activity);
}

uint64_t events_count_on_cache(uint32_t event, const uint64_t activity[ACTIVITY_COUNT])
{
    for (size_t i = 0; i < COUNT_OF(cache_events); i++) {
        if (cache_events[i].event == event)
            return sum_of(cache_events[i].activities, activity);
    }
    return 0;
}
