/* The intrinsics by which pipes, cores and ranks wait for each other. */
#include "common/clock.h"
#include "hal/sim/core/core_state.h"

#undef sim_wait_flag
#undef sim_wait_for_cube

void sim_note_line(struct sim_core *core, const char *file, unsigned line)
{
    core->noted_file = file;
    core->noted_line = line;
}

static struct instruction *emit_wait(struct sim_core *core, enum opcode opcode, uintptr_t call)
{
    struct instruction *wait = core_emit(core, opcode, call);

    wait->wait.file = core->noted_file;
    wait->wait.line = core->noted_line;
    core->noted_file = NULL;
    return wait;
}

static void name_flag(struct sim_core *core, struct instruction *instruction, unsigned from,
                      unsigned to, unsigned id)
{
    if (from >= MODEL_PIPES || to >= MODEL_PIPES || id >= SIM_FLAG_IDS)
        core_fault(core, "there is no such flag");
    instruction->flag_from = (uint8_t)from;
    instruction->flag_to = (uint8_t)to;
    instruction->flag_id = (uint8_t)id;
}

void sim_set_flag(struct sim_core *core, enum sim_pipe from, enum sim_pipe to, unsigned id)
{
    name_flag(core, core_emit(core, OP_SET_FLAG, CORE_CALL), from, to, id);
}

void sim_wait_flag(struct sim_core *core, enum sim_pipe from, enum sim_pipe to, unsigned id)
{
    name_flag(core, emit_wait(core, OP_WAIT_FLAG, CORE_CALL), from, to, id);
}

static void require_mix_part(struct sim_core *core, enum sim_core_type kind)
{
    if (core->launch->kernel->core_type != SIM_MIX || core->kind != kind)
        core_fault(core, "signals go from a mix kernel's cube core to its vector cores");
}

void sim_signal_vectors(struct sim_core *core, enum sim_pipe from)
{
    require_mix_part(core, SIM_CUBE_CORE);
    name_flag(core, core_emit(core, OP_SIGNAL_VECTORS, CORE_CALL), from, SIM_PIPE_SCALAR, 0);
}

void sim_wait_for_cube(struct sim_core *core)
{
    struct instruction *wait = emit_wait(core, OP_WAIT_FOR_CUBE, CORE_CALL);
    const struct instruction *of_cube = core->cube_instructions.bytes;

    require_mix_part(core, SIM_VECTOR_CORE);
    while (core->next_signal < pile_count(&core->cube_instructions, *of_cube)) {
        const struct instruction *signal = &of_cube[core->next_signal++];

        if (signal->opcode == OP_SIGNAL_VECTORS) {
            wait->amount = sim_chip_facts(core->chip)->split_cores ? signal->end_cycle : 0;
            return;
        }
    }
    core_fault_in_wait(core, wait);
}

void sim_metrics_start(struct sim_core *core)
{
    core_emit(core, OP_METRICS_START, CORE_CALL);
    core->in_range = true;
}

void sim_metrics_stop(struct sim_core *core)
{
    core_emit(core, OP_METRICS_STOP, CORE_CALL);
    core->in_range = false;
}

static void emit_mark(struct sim_core *core, enum opcode opcode, unsigned id, uintptr_t call)
{
    if (id >= SIM_MARK_IDS)
        core_fault(core, "there is no such mark");
    core_emit(core, opcode, call)->flag_id = (uint8_t)id;
}

void sim_mark_start(struct sim_core *core, unsigned id)
{
    emit_mark(core, OP_MARK_START, id, CORE_CALL);
}

void sim_mark_stop(struct sim_core *core, unsigned id)
{
    emit_mark(core, OP_MARK_STOP, id, CORE_CALL);
}

void sim_all_reduce(struct sim_core *core, void *communicator, float *values, size_t count)
{
    size_t bytes = count * sizeof(*values);
    struct rank_place place;

    if (count == 0 || count > SIZE_MAX / sizeof(*values) ||
        core_locate(core, values, bytes).memory != CORE_DEVICE_MEMORY)
        core_fault(core, "an all-reduce takes values in device memory");
    const char *fault =
        core->services.all_reduce(core->services.context, communicator, values, count, &place);
    if (fault)
        core_fault(core, fault);

    struct instruction *reduce = core_emit(core, OP_ALL_REDUCE, CORE_CALL);
    reduce->amount = model_all_reduce_ns(place.ranks, bytes) * core->chip->core_mhz / NS_PER_US;
    reduce->operands[0] = (uintptr_t)values;
    reduce->reduce.rank = (uint8_t)place.rank;
    reduce->reduce.ranks = (uint8_t)place.ranks;
    reduce->reduce.bytes = bytes;
}

void sim_all_reduce_wait(struct sim_core *core)
{
    core_emit(core, OP_WAIT_FOR_HCCL, CORE_CALL);
}
