/* A block's instructions as the vendor's simulator would name and describe them. */
#pragma once

#include "hal/sim/core/core.h"
#include "hal/sim/core/pile.h"

enum {
    LINE_TEXT_SIZE = 208
};

struct line {
    uint64_t start_cycle;
    uint64_t end_cycle;
    size_t number; /* in the order of the program */
    uintptr_t pc;
    enum sim_pipe pipe;
    char text[LINE_TEXT_SIZE]; /* the name and the detail */
};

/* Adds a struct line or more for each instruction. False when memory is short. */
bool lines_describe(struct pile *lines, const struct block_trace *trace, bool as_310p);
