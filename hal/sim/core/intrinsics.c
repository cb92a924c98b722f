/* The intrinsics that move and compute: each checks its operands, and leaves an instruction. */
#include <math.h>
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

enum sim_core_type sim_core_kind(const struct sim_core *core)
{
    return core->kind;
}

uint32_t sim_sub_block_index(const struct sim_core *core)
{
    return core->sub_block;
}

/* Of values that take `each` bytes. */
struct shape {
    size_t rows, columns, each;
};

static struct place locate_rows(struct sim_core *core, const void *first, size_t stride,
                                struct shape shape)
{
    size_t span;
    if (shape.rows == 0 || shape.rows > UINT32_MAX || shape.columns == 0 ||
        __builtin_mul_overflow(shape.rows - 1, stride, &span) ||
        __builtin_add_overflow(span, shape.columns, &span) ||
        __builtin_mul_overflow(span, shape.each, &span))
        core_fault(core, "an operand is empty or too large");
    return core_locate(core, first, span);
}

/* Returns the offset in that memory. */
static uint64_t require_in(struct sim_core *core, enum sim_memory memory, const void *first,
                           struct shape shape)
{
    struct place place = locate_rows(core, first, shape.columns, shape);

    if (place.memory != memory)
        core_fault(core, "an operand lies in the wrong memory");
    return place.address;
}

static enum opcode copy_opcode(struct sim_core *core, unsigned from, unsigned to)
{
    for (size_t i = 0; i < COUNT_OF(copy_paths); i++) {
        if (copy_paths[i].from == from && copy_paths[i].to == to)
            return copy_paths[i].opcode;
    }
    core_fault(core, "no pipe copies between these two memories");
}

static void copy(struct sim_core *core, void *to, size_t to_stride, const void *from,
                 size_t from_stride, struct shape shape, uintptr_t call)
{
    struct place source = locate_rows(core, from, from_stride, shape);
    struct place target = locate_rows(core, to, to_stride, shape);
    struct instruction *move =
        core_emit(core, copy_opcode(core, source.memory, target.memory), call);
    size_t width = shape.columns * shape.each;
    bool writes = target.memory == CORE_DEVICE_MEMORY;

    move->amount = shape.rows * width;
    move->operands[0] = target.address;
    move->operands[1] = source.address;
    move->copy.rows = (uint32_t)shape.rows;
    move->copy.device_stride = (writes ? to_stride : from_stride) * shape.each;
    if (writes || source.memory == CORE_DEVICE_MEMORY)
        core_access(core, writes ? to : from, move->copy.device_stride, shape.rows, width, writes);
    for (size_t row = 0; row < shape.rows; row++)
        memcpy((char *)to + row * to_stride * shape.each,
               (const char *)from + row * from_stride * shape.each, width);
}

void sim_copy(struct sim_core *core, float *to, const float *from, size_t count)
{
    copy(core, to, count, from, count, (struct shape){1, count, sizeof(*to)}, CORE_CALL);
}

void sim_copy_rows(struct sim_core *core, float *to, size_t to_stride, const float *from,
                   size_t from_stride, size_t rows, size_t columns)
{
    copy(core, to, to_stride, from, from_stride, (struct shape){rows, columns, sizeof(*to)},
         CORE_CALL);
}

void sim_copy_halves(struct sim_core *core, sim_half *to, size_t to_stride, const sim_half *from,
                     size_t from_stride, size_t rows, size_t columns)
{
    copy(core, to, to_stride, from, from_stride, (struct shape){rows, columns, sizeof(*to)},
         CORE_CALL);
}

static void emit_vector(struct sim_core *core, enum vector_operation operation, const float *out,
                        const float *x, const float *y, size_t count, uintptr_t call)
{
    struct instruction *vector = core_emit(core, OP_VECTOR, call);
    const float *operands[] = {out, x, y};

    vector->operation = (uint8_t)operation;
    vector->inputs = operation == VECTOR_RELU ? 1 : 2;
    for (unsigned i = 0; i <= vector->inputs; i++)
        vector->operands[i] =
            require_in(core, SIM_UB, operands[i], (struct shape){1, count, sizeof(float)});
    vector->group_conflict = y && ((uintptr_t)x - (uintptr_t)y) % MODEL_BANK_ROW_BYTES == 0;
    vector->bank_conflict = out == x || out == y;
    vector->amount = count * sizeof(float);
}

#define SUM(a, b) ((a) + (b))
#define PRODUCT(a, b) ((a) * (b))

#define DEFINE_ELEMENTWISE(name, operation, combine)                                               \
    void name(struct sim_core *core, float *out, const float *x, const float *y, size_t count)     \
    {                                                                                              \
        emit_vector(core, operation, out, x, y, count, CORE_CALL);                                 \
        size_t i = 0;                                                                              \
        for (; i + LANE_COUNT <= count; i += LANE_COUNT)                                           \
            *(lanes *)&out[i] = combine(*(const lanes *)&x[i], *(const lanes *)&y[i]);             \
        for (; i < count; i++)                                                                     \
            out[i] = combine(x[i], y[i]);                                                          \
    }

DEFINE_ELEMENTWISE(sim_add, VECTOR_ADD, SUM)
DEFINE_ELEMENTWISE(sim_mul, VECTOR_MUL, PRODUCT)

void sim_relu(struct sim_core *core, float *out, const float *x, size_t count)
{
    emit_vector(core, VECTOR_RELU, out, x, NULL, count, CORE_CALL);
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

/* `left` is the shape of a. Clears c unless the product is added to it. */
static void emit_matmul(struct sim_core *core, float *c, const void *a, const void *b,
                        struct shape left, size_t n, bool accumulate, uintptr_t call)
{
    struct instruction *matmul = core_emit(core, OP_MATMUL, call);

    matmul->operands[0] = require_in(core, SIM_L0C, c, (struct shape){left.rows, n, sizeof(*c)});
    matmul->operands[1] = require_in(core, SIM_L0A, a, left);
    matmul->operands[2] = require_in(core, SIM_L0B, b, (struct shape){left.columns, n, left.each});
    matmul->amount = model_fractals(left.rows, left.columns, n);
    if (!accumulate)
        memset(c, 0, left.rows * n * sizeof(*c));
}

void sim_matmul(struct sim_core *core, float *c, const float *a, const float *b, size_t m, size_t k,
                size_t n, int accumulate)
{
    emit_matmul(core, c, a, b, (struct shape){m, k, sizeof(*a)}, n, accumulate, CORE_CALL);
    for (size_t row = 0; row < m; row++) {
        for (size_t step = 0; step < k; step++)
            add_scaled_row(c + row * n, b + step * n, a[row * k + step], n);
    }
}

/* With its fields moved to a float's places, a half is only short of the larger exponent bias. */
static float widen(sim_half half)
{
    enum {
        SIGN = 0x8000,
        EXPONENT = 0x7c00,
        FRACTION_SHIFT = 13,
    };
    union {
        uint32_t bits;
        float value;
    } moved = {(uint32_t)(half & ~SIGN) << FRACTION_SHIFT};
    float magnitude = (half & EXPONENT) != EXPONENT ? moved.value * 0x1p112F
                      : (half & ~SIGN) == EXPONENT  ? INFINITY
                                                    : NAN;

    return half & SIGN ? -magnitude : magnitude;
}

/* Zeros in a are passed over: a product that keeps all cubes busy is large for the host. */
void sim_matmul_halves(struct sim_core *core, float *c, const sim_half *a, const sim_half *b,
                       size_t m, size_t k, size_t n, int accumulate)
{
    emit_matmul(core, c, a, b, (struct shape){m, k, sizeof(*a)}, n, accumulate, CORE_CALL);
    for (size_t at = 0; at < m * k; at++) {
        if (a[at] == 0)
            continue;
        float scale = widen(a[at]);
        float *sum = c + at / k * n;
        const sim_half *row = b + at % k * n;

        for (size_t column = 0; column < n; column++)
            sum[column] += scale * widen(row[column]);
    }
}

void sim_scalar(struct sim_core *core, size_t operations)
{
    core_emit(core, OP_SCALAR, CORE_CALL)->amount = operations;
}
