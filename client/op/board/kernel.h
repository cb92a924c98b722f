/* One measured launch in memory. */
#pragma once

#include "client/parse/array.h"
#include "common/ascend/op_dump.h"
#include "common/ascend/op_socs.h"

/* Owned strings. */
struct board_texts ARRAY_OF(char *);

void board_texts_add(struct board_texts *texts, const char *format, ...) PRINTF_LIKE(2);
void board_texts_free(struct board_texts *texts);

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
    uint64_t cycles;
    uint64_t start_ticks;
    uint64_t end_ticks;
    uint32_t passes; /* a bit for each pass that has a record of it */
    uint64_t counters[OP_MAX_PASSES][OP_PASS_SLOTS];
};

struct board_kernel {
    char *dump;
    /* As op_basic_info.txt has them; "NA" if it does not. */
    char *name, *soc_name, *block_dim, *device, *pid, *current_frequency, *rated_frequency;
    bool is_mc2, is_lccl;
    struct op_soc soc;               /* with the collection's figures, where it has them */
    struct op_collection collection; /* inferred for the vendor's dumps; has `simulated` */
    uint32_t metrics;                /* those to write */
    enum board_type type;
    float megahertz;
    float duration; /* microseconds; NAN if unknown */
    double l2_counters[OP_PASS_SLOTS];
    struct ARRAY_OF(struct board_core) cores; /* by block, then name */
    struct board_detail *detail;              /* of Source and MemoryDetail, or NULL */
    struct board_texts warnings;
};

/* "cube", "vector", "mix", "AiCore" or "NA". */
const char *board_type_name(enum board_type type);

/* NAN if the event was not counted on that core. */
double board_event(const struct board_kernel *kernel, const struct board_core *core,
                   unsigned event);

/* Microseconds that the core spent on the block. */
float board_core_time(const struct board_kernel *kernel, const struct board_core *core);
