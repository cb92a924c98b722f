/* The intrinsics of sim/kernel.h: each checks its operands, computes, and leaves an instruction. */
#include <string.h>

#include "common/macros.h"
#include "hal/sim/core/core_state.h"

typedef float lanes __attribute__((vector_size(16), aligned(sizeof(float)), may_alias));
enum {
    LANE_COUNT = sizeof(lanes) / sizeof(float)
};

static const struct {
    unsigned from, to;
    enum opcode opcode;
} copy_paths[] = {
    {CORE_DEVICE_MEMORY, SIM_UB, OP_GM_TO_UB}, {SIM_UB, CORE_DEVICE_MEMORY, OP_UB_TO_GM},
    {CORE_DEVICE_MEMORY, SIM_L1, OP_GM_TO_L1}, {SIM_L1, SIM_L0A, OP_L1_TO_L0A},
    {SIM_L1, SIM_L0B, OP_L1_TO_L0B},           {SIM_L0C, CORE_DEVICE_MEMORY, OP_L0C_TO_GM},
};

uint32_t sim_block_index(const struct sim_core *core)
{
    return core->block;
}

uint32_t sim_block_count(const struct sim_core *core)
{
    return core->launch->blocks;
}

static unsigned locate_rows(struct sim_core *core, const float *first, size_t stride, size_t rows,
                            size_t columns)
{
    size_t span;
    if (rows == 0 || columns == 0 || __builtin_mul_overflow(rows - 1, stride, &span) ||
        __builtin_add_overflow(span, columns, &span))
        core_fault(core, "an operand is empty or too large");
    return core_locate(core, first, span);
}

static void require_in(struct sim_core *core, enum sim_memory memory, const float *first,
                       size_t rows, size_t columns)
{
    if (locate_rows(core, first, columns, rows, columns) != memory)
        core_fault(core, "an operand lies in the wrong memory");
}

static enum opcode copy_opcode(struct sim_core *core, unsigned from, unsigned to)
{
    for (size_t i = 0; i < COUNT_OF(copy_paths); i++) {
        if (copy_paths[i].from == from && copy_paths[i].to == to)
            return copy_paths[i].opcode;
    }
    core_fault(core, "no pipe copies between these two memories");
}

void sim_copy_rows(struct sim_core *core, float *to, size_t to_stride, const float *from,
                   size_t from_stride, size_t rows, size_t columns)
{
    unsigned source = locate_rows(core, from, from_stride, rows, columns);
    unsigned target = locate_rows(core, to, to_stride, rows, columns);
    enum opcode opcode = copy_opcode(core, source, target);

    if (source == CORE_DEVICE_MEMORY)
        core_access(core, from, from_stride, rows, columns, false);
    if (target == CORE_DEVICE_MEMORY)
        core_access(core, to, to_stride, rows, columns, true);
    for (size_t row = 0; row < rows; row++)
        memcpy(to + row * to_stride, from + row * from_stride, columns * sizeof(float));
    core_emit(core, (struct instruction){opcode, .amount = rows * columns * sizeof(float)});
}

void sim_copy(struct sim_core *core, float *to, const float *from, size_t count)
{
    sim_copy_rows(core, to, count, from, count, 1, count);
}

/* y is NULL for an operation with one input. */
static void emit_vector(struct sim_core *core, const float *out, const float *x, const float *y,
                        size_t count)
{
    require_in(core, SIM_UB, out, 1, count);
    require_in(core, SIM_UB, x, 1, count);
    core_emit(core,
              (struct instruction){
                  OP_VECTOR, .inputs = y ? 2 : 1,
                  .group_conflict = y && ((uintptr_t)x - (uintptr_t)y) % MODEL_BANK_ROW_BYTES == 0,
                  .bank_conflict = out == x || out == y, .amount = count * sizeof(float)});
}

#define SUM(a, b) ((a) + (b))
#define PRODUCT(a, b) ((a) * (b))

#define DEFINE_ELEMENTWISE(name, combine)                                                          \
    void name(struct sim_core *core, float *out, const float *x, const float *y, size_t count)     \
    {                                                                                              \
        require_in(core, SIM_UB, y, 1, count);                                                     \
        emit_vector(core, out, x, y, count);                                                       \
        size_t i = 0;                                                                              \
        for (; i + LANE_COUNT <= count; i += LANE_COUNT)                                           \
            *(lanes *)&out[i] = combine(*(const lanes *)&x[i], *(const lanes *)&y[i]);             \
        for (; i < count; i++)                                                                     \
            out[i] = combine(x[i], y[i]);                                                          \
    }

DEFINE_ELEMENTWISE(sim_add, SUM)
DEFINE_ELEMENTWISE(sim_mul, PRODUCT)

void sim_relu(struct sim_core *core, float *out, const float *x, size_t count)
{
    emit_vector(core, out, x, NULL, count);
    for (size_t i = 0; i < count; i++)
        out[i] = x[i] > 0 ? x[i] : 0;
}

static void add_scaled_row(float *sum, const float *row, float scale, size_t count)
{
    size_t i = 0;
    for (; i + LANE_COUNT <= count; i += LANE_COUNT)
        *(lanes *)&sum[i] += *(const lanes *)&row[i] * scale;
    for (; i < count; i++)
        sum[i] += row[i] * scale;
}

void sim_matmul(struct sim_core *core, float *c, const float *a, const float *b, size_t m, size_t k,
                size_t n, int accumulate)
{
    require_in(core, SIM_L0C, c, m, n);
    require_in(core, SIM_L0A, a, m, k);
    require_in(core, SIM_L0B, b, k, n);
    if (!accumulate)
        memset(c, 0, m * n * sizeof(float));
    for (size_t row = 0; row < m; row++) {
        for (size_t step = 0; step < k; step++)
            add_scaled_row(c + row * n, b + step * n, a[row * k + step], n);
    }
    core_emit(core, (struct instruction){OP_MATMUL, .amount = model_fractals(m, k, n)});
}

void sim_scalar(struct sim_core *core, size_t operations)
{
    core_emit(core, (struct instruction){OP_SCALAR, .amount = operations});
}

static void emit_flag(struct sim_core *core, enum opcode opcode, unsigned from, unsigned to,
                      unsigned id)
{
    if (from >= MODEL_PIPES || to >= MODEL_PIPES || id >= SIM_FLAG_IDS)
        core_fault(core, "there is no such flag");
    core_emit(core, (struct instruction){opcode, .flag_from = (uint8_t)from, .flag_to = (uint8_t)to,
                                         .flag_id = (uint8_t)id});
}

void sim_set_flag(struct sim_core *core, enum sim_pipe from, enum sim_pipe to, unsigned id)
{
    emit_flag(core, OP_SET_FLAG, from, to, id);
}

void sim_wait_flag(struct sim_core *core, enum sim_pipe from, enum sim_pipe to, unsigned id)
{
    emit_flag(core, OP_WAIT_FLAG, from, to, id);
}
