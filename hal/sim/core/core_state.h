/* The inside of a core, shared by the code that runs blocks and the intrinsics they call. */
#pragma once

#include "hal/sim/core/cache.h"
#include "hal/sim/core/core.h"
#include "hal/sim/core/pile.h"

#include <setjmp.h>

enum {
    CORE_MEMORIES = SIM_L0C + 1,
    CORE_DEVICE_MEMORY = CORE_MEMORIES, /* a place where data can lie, beside enum sim_memory */
    CORE_KNOWN_ALLOCATIONS = 8,
    CORE_FAULT_SIZE = 1024,
};

struct sim_core {
    const struct sim_chip *chip;
    struct core_services services;
    struct cache cache;
    const struct kernel_launch *launch;

    uint32_t block;
    uint32_t sub_block;
    enum sim_core_type kind;
    bool in_range;
    struct block_activity activity;
    struct {
        char *bytes;
        size_t used;
    } memories[CORE_MEMORIES];
    struct pile instructions;
    struct pile cube_instructions; /* of a mix block, once its cube core has run */
    size_t next_signal;            /* where among those to look for one */
    const char *noted_file;        /* for the next wait */
    unsigned noted_line;

    /* The allocations this kernel has touched: looking one up takes the runtime's lock. */
    struct allocation known[CORE_KNOWN_ALLOCATIONS];
    size_t known_count;

    char fault[CORE_FAULT_SIZE];
    jmp_buf on_fault;
};

/* In an exported intrinsic: a value for struct instruction's `call`. */
#define CORE_CALL ((uintptr_t)__builtin_return_address(0) - 1)

/* These end the running kernel. */
_Noreturn void core_fault(struct sim_core *core, const char *reason);
_Noreturn void core_fault_in_wait(struct sim_core *core, const struct instruction *wait);

struct place {
    unsigned memory;
    uint64_t address; /* in a core's own memory, from the start of that */
};

/* Which memory holds all `size` bytes at address. Faults if none does. */
struct place core_locate(struct sim_core *core, const void *address, size_t size);

/* Takes rows of bytes that have been located in device memory through the cache. */
void core_access(struct sim_core *core, const void *first, size_t stride, size_t rows, size_t width,
                 bool writes);

/* Appends an instruction, for the caller to complete. */
struct instruction *core_emit(struct sim_core *core, enum opcode opcode, uintptr_t call);
