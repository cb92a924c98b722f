#include "common/ascend/op_socs.h"

#include "common/text.h"

/* Memory from this maker has the second figures of each pair below. */
#define OTHER_MEMORY_MAKER 88

static const struct op_peaks peaks_b1[] = {
    {{264, 199.43F, 216.88F, 209.32F, 220.06F, 186.8F, 437.5F, 210.5F, 340.1F}, 1.8F, 8},
    {{296, 187.72F, 220.48F, 202.41F, 219.14F, 197.82F, 439.32F, 220.1F, 302.32F}, 1.34F, 7.4F},
};

static const struct op_peaks peaks_b2[] = {
    {{256.86F, 193.99F, 211, 203.66F, 214.11F, 181.75F, 425.68F, 204.81F, 330.91F}, 1.75F, 7.78F},
    {{288, 182.65F, 214.52F, 196.94F, 213.22F, 192.47F, 427.45F, 214.15F, 294.15F}, 1.3F, 7.2F},
};

static const struct op_peaks peaks_b4[] = {
    {{222, 189.89F, 190.7F, 190.7F, 195.27F, 176.75F, 368.2F, 173.81F, 222.17F}, 0.8F, 4},
    {{274, 182.07F, 196.27F, 189.08F, 195.52F, 176.06F, 391.82F, 196.3F, 274}, 1.25F, 6.3F},
};

/* The first row whose name leads the chip's counts. */
static const struct soc_row {
    const char *prefix;
    enum op_family family;
    uint32_t megahertz;
    uint32_t cube_cores;
    uint32_t l2_sets;
    const struct op_peaks *peaks;
    bool by_memory_maker;
} soc_rows[] = {
    {"Ascend910B1", OP_FAMILY_A2, 1850, 24, 16384, peaks_b1, true},
    {"Ascend910B2", OP_FAMILY_A2, 1800, 24, 16384, peaks_b2, true},
    {"Ascend910B3", OP_FAMILY_A2, 1800, 20, 16384, peaks_b2, true},
    {"Ascend910B4-1", OP_FAMILY_A2, 1650, 20, 14336, peaks_b4, true},
    {"Ascend910B4", OP_FAMILY_A2, 1650, 20, 8192, peaks_b4, true},
    {"Ascend910B", OP_FAMILY_A2, 1850, 24, 16384, peaks_b1, false},
    {"Ascend910_9362", OP_FAMILY_A2, 1850, 20, 14336, peaks_b1, false},
    {"Ascend910_9372", OP_FAMILY_A2, 1850, 20, 16384, peaks_b1, false},
    {"Ascend910_93", OP_FAMILY_A2, 1850, 24, 16384, peaks_b1, false},
    {"Ascend310P3", OP_FAMILY_310P, 1060, 8, 0, NULL, false},
    {"Ascend310P5", OP_FAMILY_310P, 800, 8, 0, NULL, false},
    {"Ascend310P7", OP_FAMILY_310P, 550, 8, 0, NULL, false},
    {"Ascend310P", OP_FAMILY_310P, 1060, 10, 0, NULL, false},
};

bool op_soc_find(const char *name, uint32_t memory_maker, struct op_soc *soc)
{
    for (const struct soc_row *row = soc_rows; row < soc_rows + COUNT_OF(soc_rows); row++) {
        if (!text_starts_with(name, row->prefix))
            continue;

        const struct chip *chip =
            chip_find(row->family == OP_FAMILY_A2 ? CHIP_ID_910B : CHIP_ID_310P);
        bool other = row->by_memory_maker && memory_maker == OTHER_MEMORY_MAKER;

        *soc = (struct op_soc){
            .family = row->family,
            .chip = chip,
            .megahertz = row->megahertz,
            .cube_cores = row->cube_cores,
            .tick_khz = chip->default_counter_khz,
            .l2_sets = row->l2_sets,
            .peaks = other ? &row->peaks[1] : row->peaks,
        };
        return true;
    }
    return false;
}
