/* The inside of a core, shared by the code that runs blocks and the intrinsics they call. */
#pragma once

#include <setjmp.h>

#include "hal/sim/core/cache.h"
#include "hal/sim/core/core.h"
#include "hal/sim/core/model.h"

enum {
    CORE_MEMORIES = SIM_L0C + 1,
    CORE_DEVICE_MEMORY = CORE_MEMORIES, /* a place where data can lie, beside enum sim_memory */
    CORE_KNOWN_ALLOCATIONS = 8,
};

struct sim_core {
    const struct sim_chip *chip;
    struct cache cache;
    const struct kernel_launch *launch;
    uint32_t block;
    uint64_t *activity; /* the block's */
    struct {
        float *values;
        size_t used;
    } memories[CORE_MEMORIES];

    struct instruction *instructions;
    size_t instruction_count;
    size_t instruction_room;

    core_find_allocation *find_allocation;
    void *find_context;
    /* The allocations this kernel has touched: looking one up takes the runtime's lock. */
    struct allocation known[CORE_KNOWN_ALLOCATIONS];
    size_t known_count;

    const char *fault;
    jmp_buf on_fault;
};

/* Ends the running kernel. */
_Noreturn void core_fault(struct sim_core *core, const char *reason);

/* Which memory holds all count values at address. Faults if none does. */
unsigned core_locate(struct sim_core *core, const float *address, size_t count);

/* Takes rows of values that have been located in device memory through the cache. */
void core_access(struct sim_core *core, const float *first, size_t stride, size_t rows,
                 size_t columns, bool writes);

void core_emit(struct sim_core *core, struct instruction instruction);
