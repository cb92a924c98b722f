/* The model's pipes and instructions under the names that an Atlas A2's have. */
#pragma once

#include "hal/sim/core/model.h"

const char *mnemonic_of_pipe(enum sim_pipe pipe);
const char *mnemonic_of(const struct instruction *instruction);

enum {
    INSTRUCTION_BYTES = 4
};

/*
 * Where the instruction lies in the host's code: within the call of its intrinsic, which is at
 * least 4 bytes long. Part 0 is aligned; parts 1 to 3 are the call's other addresses.
 */
static inline uintptr_t instruction_pc(const struct instruction *instruction, unsigned part)
{
    return instruction->call - (instruction->call + part) % INSTRUCTION_BYTES;
}
