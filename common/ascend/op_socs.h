/* Clocks, core counts and peak bandwidths of the chips that `msprof op` measures. Libc only. */
#pragma once

#include "common/ascend/op_events.h"

/* Links of one core whose peak bandwidth is known. */
enum op_link {
    OP_LINK_GM_TO_L1,
    OP_LINK_L1_TO_GM,
    OP_LINK_L0C_TO_L1,
    OP_LINK_L0C_TO_GM,
    OP_LINK_GM_TO_UB,
    OP_LINK_UB_TO_GM,
    OP_LINK_TO_L0A,
    OP_LINK_TO_L0B,
    OP_LINK_CUBE_MTE2,
    OP_LINK_COUNT,
};

/* A set of the L2 cache of A2 and A3. */
enum {
    OP_L2_WAYS = 24,
    OP_L2_LINE_BYTES = 512,
};

struct op_peaks {
    float links[OP_LINK_COUNT]; /* GB/s of one core */
    float gm;                   /* TB/s of the chip */
    float l2;
};

struct op_soc {
    enum op_family family;
    const struct chip *chip;
    uint32_t megahertz;
    uint32_t cube_cores; /* A2 and A3 have twice as many vector cores */
    uint32_t tick_khz;
    uint32_t l2_sets;
    const struct op_peaks *peaks; /* NULL on 310P */
};

/*
 * `name` is the runtime's, such as Ascend910B2; an unknown model of a known family takes the
 * family's figures. `memory_maker` is the driver's id, or 0. False for any other family.
 */
bool op_soc_find(const char *name, uint32_t memory_maker, struct op_soc *soc);
