#include "client/op/board/kernel.h"

#include <math.h>

const char *board_type_name(enum board_type type)
{
    static const char *const names[] = {BOARD_NA, "cube", "vector", "mix", "AiCore"};

    return names[type];
}

double board_event(const struct board_kernel *kernel, const struct board_core *core, unsigned event)
{
    unsigned slot = event < BOARD_EVENT_LIMIT ? kernel->slots[core->kind][event] : 0;

    if (!slot)
        return kernel->soc.family == OP_FAMILY_310P ? board_l2_event(kernel, event) : NAN;
    slot--;

    unsigned pass = slot / OP_PASS_SLOTS;

    return core->passes >> pass & 1 ? (double)core->counters[pass][slot % OP_PASS_SLOTS] : NAN;
}

double board_l2_event(const struct board_kernel *kernel, unsigned event)
{
    for (size_t slot = 0; slot < OP_PASS_SLOTS; slot++) {
        if (kernel->collection.plan.l2_events[slot] == event)
            return kernel->l2_counters[slot];
    }
    return NAN;
}

double board_core_cycles(const struct board_kernel *kernel, const struct board_core *core)
{
    return core->passes >> (kernel->collection.plan.count - 1) & 1 ? (double)core->cycles : NAN;
}

float board_cycles_time(const struct board_kernel *kernel, double cycles)
{
    float time = (float)cycles / kernel->megahertz;

    if (kernel->soc.family != OP_FAMILY_310P)
        return time;

    /* Its one record sums all blocks, which ran in rounds of one for each core. */
    float rounds = ceilf((float)kernel->blocks / (float)kernel->soc.cube_cores);

    return kernel->blocks ? time * (rounds / (float)kernel->blocks) : NAN;
}

float board_core_time(const struct board_kernel *kernel, const struct board_core *core)
{
    return board_cycles_time(kernel, board_core_cycles(kernel, core));
}

size_t board_count_cores(const struct board_kernel *kernel, enum core_kind kind)
{
    size_t count = 0;

    array_each (core, &kernel->cores)
        count += core->kind == kind;
    return count;
}

double board_chip_cores(const struct board_kernel *kernel, enum core_kind kind)
{
    return (kind == CORE_VECTOR && kernel->soc.family != OP_FAMILY_310P ? 2.0 : 1.0) *
           kernel->soc.cube_cores;
}

bool board_next_block(const struct board_kernel *kernel, struct board_block *block)
{
    size_t row = block->end ? (size_t)(block->end - kernel->cores.items) : 0;

    if (row == kernel->cores.count)
        return false;
    block->first = &kernel->cores.items[row];
    while (row < kernel->cores.count && kernel->cores.items[row].block == block->first->block)
        row++;
    block->end = kernel->cores.items + row;
    return true;
}

const struct board_core *board_block_core(const struct board_kernel *kernel,
                                          struct board_block block, enum core_kind kind,
                                          unsigned sub_block)
{
    for (const struct board_core *core = block.first; core < block.end; core++) {
        if (core->sub_block == sub_block && board_core_acts_as(kernel, core, kind))
            return core;
    }
    return NULL;
}
