#include "hal/sim/core/mnemonics.h"

const char *mnemonic_of_pipe(enum sim_pipe pipe)
{
    static const char *const names[MODEL_PIPES] = {
        [SIM_PIPE_SCALAR] = "SCALAR", [SIM_PIPE_VECTOR] = "VEC", [SIM_PIPE_CUBE] = "CUBE",
        [SIM_PIPE_MTE1] = "MTE1",     [SIM_PIPE_MTE2] = "MTE2",  [SIM_PIPE_MTE3] = "MTE3",
        [SIM_PIPE_FIXPIPE] = "FIXP",  [SIM_PIPE_HCCL] = "EVENT",
    };

    return names[pipe];
}

const char *mnemonic_of(const struct instruction *instruction)
{
    static const char *const on_vectors[] = {
        [VECTOR_ADD] = "VADD", [VECTOR_MUL] = "VMUL", [VECTOR_RELU] = "VRELU"};
    static const char *const names[OP_COUNT] = {
        [OP_SCALAR] = "SCALAR_WORK",
        [OP_MATMUL] = "MMAD",
        [OP_GM_TO_UB] = "MOV_OUT_TO_UB",
        [OP_UB_TO_GM] = "MOV_UB_TO_OUT",
        [OP_GM_TO_L1] = "MOV_OUT_TO_L1",
        [OP_L1_TO_L0A] = "LOAD_2D",
        [OP_L1_TO_L0B] = "LOAD_2D",
        [OP_L0C_TO_GM] = "FIX_L0C_TO_DST",
        [OP_ALL_REDUCE] = "ALL_REDUCE",
        [OP_SET_FLAG] = "SET_FLAG",
        [OP_WAIT_FLAG] = "WAIT_FLAG",
        [OP_SIGNAL_VECTORS] = "SET_CROSS_CORE",
        [OP_WAIT_FOR_CUBE] = "WAIT_FLAG_DEV",
        [OP_WAIT_FOR_HCCL] = "WAIT_ALL_REDUCE",
        [OP_METRICS_START] = "BAR",
        [OP_METRICS_STOP] = "BAR",
        [OP_MARK_START] = "BAR",
        [OP_MARK_STOP] = "BAR",
    };

    return instruction->opcode == OP_VECTOR ? on_vectors[instruction->operation]
                                            : names[instruction->opcode];
}
