/* One measured launch in memory. */
#pragma once

#include "client/base/text_list.h"
#include "common/ascend/op_dump.h"
#include "common/ascend/op_socs.h"

#define BOARD_NA "NA"

enum {
    BOARD_EVENT_LIMIT = 2048, /* no formula has an event above it */
    BOARD_CUBE_BUFFERS = OP_MEMORY_L0B + 1,
};

enum board_type {
    BOARD_TYPE_UNKNOWN, /* no pass file has a record */
    BOARD_TYPE_CUBE,
    BOARD_TYPE_VECTOR,
    BOARD_TYPE_MIX,
    BOARD_TYPE_AI_CORE, /* 310P, whose one row stands for the whole task */
};

/* What one block did on one core: a row of the metric CSVs. */
struct board_core {
    uint32_t block;
    uint32_t sub_block;
    enum core_kind kind;
    char name[16]; /* cube0, vector0 or vector1 */
    uint32_t physical;
    uint64_t cycles; /* this and the ticks come from the last pass, and are 0 without it */
    uint64_t start_ticks;
    uint64_t end_ticks;
    uint32_t passes; /* a bit for each pass that has a record of it */
    uint64_t counters[OP_MAX_PASSES][OP_PASS_SLOTS];
    struct {
        double bytes, requests;
    } from_gm[BOARD_CUBE_BUFFERS]; /* by enum op_memory, from MemoryDetail */
};

struct board_kernel {
    char *dump;
    /* As op_basic_info.txt has them; "NA" if it does not. */
    char *name, *soc_name, *block_dim, *device, *pid, *current_frequency, *rated_frequency;
    bool is_mc2, is_lccl, has_stamps;
    struct op_soc soc;               /* with the collection's figures, where it has them */
    struct op_collection collection; /* inferred for the vendor's dumps; has `simulated` */
    bool told_collection;            /* the vendor's dump, of which --aic-metrics told us more */
    uint32_t metrics;                /* those to write */
    enum board_type type;
    float megahertz;
    float duration;  /* microseconds; NAN if unknown */
    uint32_t blocks; /* Block Dim as a number, or 0 */
    uint64_t start_pc;
    double l2_counters[OP_PASS_SLOTS];
    uint8_t slots[CORE_KIND_COUNT][BOARD_EVENT_LIMIT]; /* 1 + each event's index in `counters` */
    struct ARRAY_OF(struct board_core) cores;          /* by block, then name */
    struct board_detail *detail;                       /* of Source and MemoryDetail */
    struct text_list warnings;                         /* of what the dump has lost */
    struct text_list notes;
};

/* "cube", "vector", "mix", "AiCore" or "NA". */
const char *board_type_name(enum board_type type);

/* NAN if the event was not counted on that core. */
double board_event(const struct board_kernel *kernel, const struct board_core *core,
                   unsigned event);

/* The same for an event of L2Cache.bin, which covers the whole kernel. */
double board_l2_event(const struct board_kernel *kernel, unsigned event);

/* The cycles, and the microseconds, that the core spent on the block; NAN if unknown. */
double board_core_cycles(const struct board_kernel *kernel, const struct board_core *core);
float board_core_time(const struct board_kernel *kernel, const struct board_core *core);

float board_cycles_time(const struct board_kernel *kernel, double cycles);

/* The rows of that kind, and the cores of that kind that the chip has. */
size_t board_count_cores(const struct board_kernel *kernel, enum core_kind kind);
double board_chip_cores(const struct board_kernel *kernel, enum core_kind kind);

/* The 310P's one core has the units of both kinds. */
static inline bool board_core_acts_as(const struct board_kernel *kernel,
                                      const struct board_core *core, enum core_kind kind)
{
    return core->kind == kind || kernel->soc.family == OP_FAMILY_310P;
}

/* The rows of one block id, which lie side by side. */
struct board_block {
    const struct board_core *first, *end;
};

/* Start with a block of zeros. */
bool board_next_block(const struct board_kernel *kernel, struct board_block *block);

/* NULL if the block has no such core. */
const struct board_core *board_block_core(const struct board_kernel *kernel,
                                          struct board_block block, enum core_kind kind,
                                          unsigned sub_block);
