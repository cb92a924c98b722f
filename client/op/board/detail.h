/* What an instrumented replay adds to a dump: Source's counts and MemoryDetail's data moves. */
#pragma once

#include "client/base/map.h"
#include "client/op/board/kernel.h"

struct board_instruction {
    uint64_t address; /* in the kernel object */
    double executed;  /* NAN if it was not counted */
    uint64_t gm_bytes;
    uint64_t hits; /* in the model of L2 */
    uint64_t misses;
    const char *pipe; /* NULL, and the name empty, if unknown */
    char name[48];
};

/* The lookups in one set of the L2 model that one instruction made with one outcome. */
struct board_lookups {
    uint32_t set;
    bool hit;
    uint64_t address;
    uint64_t count;
};

struct board_detail {
    bool has_counts;
    bool has_moves;
    struct ARRAY_OF(struct board_instruction) instructions; /* by address */
    struct ARRAY_OF(struct board_lookups) lookups;          /* by set, hits first, then address */
    struct map by_address;                                  /* only while it is being read */
};

/* Source and MemoryDetail, as far as the dump has their files. */
uint32_t board_detail_present(const struct board_kernel *kernel);

/* Sets kernel->detail, empty unless the metrics ask for it. */
void board_detail_read(struct board_kernel *kernel);
void board_detail_free(struct board_detail *detail);

/* For the two readers. The pointer lasts until the next call. */
struct board_instruction *board_detail_instruction(struct board_detail *detail, uint64_t address);
void board_read_block_counts(struct board_kernel *kernel);
void board_read_moves(struct board_kernel *kernel);

#define BOARD_BLOCK_MAP_PATTERN "kernel*Stub.o.bbbmap.*"
