/* The files in a kernel's dump/ directory, as docs/op-files.md describes them. Libc only. */
#pragma once

#include "common/ascend/op_events.h"

#include <stddef.h>

#define OP_DUMP_DIRECTORY "dump"
#define OP_DUMP_PASS_FORMAT "DeviceProf%u.bin"
#define OP_DUMP_DURATION "duration.bin"
#define OP_DUMP_L2_CACHE "L2Cache.bin" /* one struct cache_record */
#define OP_DUMP_BASIC_INFO "op_basic_info.txt"
#define OP_DUMP_START_PC "pc_start_addr.txt"
#define OP_DUMP_KERNEL_OBJECT "aicore_binary.o"
#define OP_DUMP_COLLECTION "op_collection.txt"
#define OP_DUMP_BLOCK_COUNTS "fdata"
#define OP_DUMP_MOVES "MemoryChart.bin"
#define OP_DUMP_STAMPS "aic_timestamp.bin"
#define OP_DUMP_AI_CPU "aicpu.bin"

enum {
    OP_COLLECTION_VERSION = 1,
    OP_COLLECTION_TEXT_SIZE = 4096,
};

/* What the vendor's dump leaves out. A number that is 0 is unknown: the chip's table then rules. */
struct op_collection {
    bool simulated;
    uint32_t metrics; /* KernelScale among them */
    uint32_t tick_khz;
    uint32_t megahertz; /* the driver's AI Core frequency */
    uint32_t cube_cores;
    uint32_t memory_maker;
    struct op_plan plan;
};

/* The text of OP_DUMP_COLLECTION; returns its length. Write it before the first pass. */
size_t op_collection_format(const struct op_collection *collection,
                            char out[OP_COLLECTION_TEXT_SIZE]);

/* Takes `text` apart in place. Keys that it does not know are skipped. */
bool op_collection_parse(char *text, struct op_collection *collection, struct error *error);

/*
 * Cuts the next `key=value` line from *text, without the blanks around either, and moves on.
 * Other lines are skipped. False at the end.
 */
bool op_dump_next_pair(char **text, const char **key, const char **value);

enum op_memory {
    OP_MEMORY_L1,
    OP_MEMORY_L0A,
    OP_MEMORY_L0B,
    OP_MEMORY_L0C,
    OP_MEMORY_UB,
    OP_MEMORY_BIAS,
    OP_MEMORY_GM,
    OP_MEMORY_REGISTER,
    OP_MEMORY_PRIVATE,
};

/* MemoryChart.bin: one data move. */
struct PACKED op_move_record {
    uint64_t source_address;
    uint64_t target_address;
    uint64_t source_bytes;
    uint64_t target_bytes;
    uint64_t pc; /* an address in the kernel object */
    uint64_t serial;
    uint16_t block;
    uint16_t sub_block;
    uint8_t source; /* enum op_memory */
    uint8_t target;
    uint8_t padding[2];
};

/* aic_timestamp.bin of an MC2 kernel. An even mark opens a span and the next odd one closes it. */
struct PACKED op_stamp_record {
    uint64_t ticks;
    uint16_t block;
    uint16_t core; /* physical: cube cores are below 25 */
    uint32_t mark;
    uint64_t pc;
};

/* The same file of an LCCL kernel. */
struct PACKED op_lccl_record {
    uint32_t mark;
    uint32_t block;
    uint64_t ticks;
    uint64_t pc;
    uint32_t operation;
    uint32_t reserved;
};

/* aicpu.bin: additional host records of the AI CPU's level, each with a turn or two tasks. */
enum {
    OP_AI_CPU_TURN = 4,
    OP_AI_CPU_TASKS = 13,
    OP_TURN_STEPS = 6,
};

struct PACKED op_turn_record {
    uint64_t ticks[OP_TURN_STEPS + 1];
    uint64_t bytes;
    uint32_t device;
    uint16_t stream;
    uint16_t task;
    uint8_t version;
    uint8_t turn_count;
    uint8_t turn;
    uint8_t reserved[5];
};

/* Timed by its stream and task in duration.bin. A group of 0 marks an unused place. */
struct PACKED op_hccl_task_record {
    uint64_t kind; /* a hash of its name */
    uint64_t tag;
    uint64_t group;
    uint32_t local_rank;
    uint32_t remote_rank;
    uint32_t rank_size;
    uint32_t stage;
    uint64_t notify;
    uint64_t time;
    double estimated_us;
    uint64_t source;
    uint64_t destination;
    uint64_t bytes;
    uint32_t task;
    uint32_t spare;
    uint16_t stream;
    uint16_t plane;
    uint8_t reduction;
    uint8_t data_type;
    uint8_t link;
    uint8_t transport;
    uint8_t reserved[12];
};

_Static_assert(sizeof(struct op_move_record) == 56, "MemoryChart.bin");
_Static_assert(sizeof(struct op_hccl_task_record) == 116, "aicpu.bin");
