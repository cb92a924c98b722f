#include "model_kernels.h"

enum {
    BAND_LENGTH = BAND_ROWS * SIDE,
    DEPTH = 64, /* how much of the inner dimension is multiplied at a time */
};

static const struct sim_tensor matrix = {ACL_FLOAT, ACL_FORMAT_ND, {SIDE, SIDE}};

static void matmul_block(struct sim_core *core, const void *arguments)
{
    const struct matmul_arguments *all = arguments;
    size_t band = sim_block_index(core) * BAND_LENGTH;
    float *a = sim_alloc(core, SIM_L0A, BAND_ROWS * DEPTH);
    float *b = sim_alloc(core, SIM_L0B, DEPTH * SIDE);
    float *product = sim_alloc(core, SIM_L0C, BAND_LENGTH);

    for (size_t inner = 0; inner < SIDE; inner += DEPTH) {
        float *staged_a = sim_alloc(core, SIM_L1, BAND_ROWS * DEPTH);
        float *staged_b = sim_alloc(core, SIM_L1, DEPTH * SIDE);

        sim_copy_rows(core, staged_a, DEPTH, all->a + band + inner, SIDE, BAND_ROWS, DEPTH);
        sim_copy(core, staged_b, all->b + inner * SIDE, DEPTH * SIDE);
        hand_over(core, SIM_PIPE_MTE2, SIM_PIPE_MTE1);
        sim_copy(core, a, staged_a, BAND_ROWS * DEPTH);
        sim_copy(core, b, staged_b, DEPTH * SIDE);
        hand_over(core, SIM_PIPE_MTE1, SIM_PIPE_CUBE);
        sim_matmul(core, product, a, b, BAND_ROWS, DEPTH, SIDE, inner > 0);
        hand_over(core, SIM_PIPE_CUBE, SIM_PIPE_MTE1);
    }
    hand_over(core, SIM_PIPE_CUBE, SIM_PIPE_FIXPIPE);
    sim_copy(core, all->product + band, product, BAND_LENGTH);
}

struct sim_operator matmul_operator(const char *name)
{
    static const struct sim_kernel kernel = {"matmul", SIM_CUBE_CORE, matmul_block};

    return (struct sim_operator){name,
                                 "MatMul",
                                 example_load(&kernel),
                                 BANDS,
                                 .input_count = 2,
                                 .output_count = 1,
                                 .tensors = {matrix, matrix, matrix},
                                 .attributes = "transpose_x1:false|transpose_x2:false"};
}

static void relu_block(struct sim_core *core, const void *arguments)
{
    const struct relu_arguments *all = arguments;
    float *band = all->values + sim_block_index(core) * BAND_LENGTH;
    float *values = sim_alloc(core, SIM_UB, BAND_LENGTH);

    sim_copy(core, values, band, BAND_LENGTH);
    hand_over(core, SIM_PIPE_MTE2, SIM_PIPE_VECTOR);
    sim_relu(core, values, values, BAND_LENGTH);
    hand_over(core, SIM_PIPE_VECTOR, SIM_PIPE_MTE3);
    sim_copy(core, band, values, BAND_LENGTH);
}

struct sim_operator relu_operator(const char *name)
{
    static const struct sim_kernel kernel = {"relu", SIM_VECTOR_CORE, relu_block};

    return (struct sim_operator){name,
                                 "Relu",
                                 example_load(&kernel),
                                 BANDS,
                                 .input_count = 1,
                                 .output_count = 1,
                                 .tensors = {matrix, matrix}};
}

static void argmax_rows(struct sim_core *core, const float *scores, float *columns, size_t rows)
{
    for (size_t row = 0; row < rows; row++, scores += SIDE) {
        size_t best = 0;

        for (size_t column = 1; column < SIDE; column++)
            best = scores[column] > scores[best] ? column : best;
        columns[row] = (float)best;
        sim_scalar(core, SIDE);
    }
}

/* An AI CPU is an ordinary processor: it reads device memory directly. */
static void argmax_on_ai_cpu(struct sim_core *core, const void *arguments)
{
    const struct argmax_arguments *all = arguments;

    argmax_rows(core, all->scores, all->columns, SIDE);
}

static void argmax_block(struct sim_core *core, const void *arguments)
{
    const struct argmax_arguments *all = arguments;
    size_t first_row = sim_block_index(core) * BAND_ROWS;
    float *scores = sim_alloc(core, SIM_UB, BAND_LENGTH);
    float *columns = sim_alloc(core, SIM_UB, BAND_ROWS);

    sim_copy(core, scores, all->scores + first_row * SIDE, BAND_LENGTH);
    hand_over(core, SIM_PIPE_MTE2, SIM_PIPE_SCALAR);
    argmax_rows(core, scores, columns, BAND_ROWS);
    hand_over(core, SIM_PIPE_SCALAR, SIM_PIPE_MTE3);
    sim_copy(core, all->columns + first_row, columns, BAND_ROWS);
}

struct sim_operator argmax_operator(const char *name, bool on_ai_cpu)
{
    static const struct sim_kernel for_ai_cpu = {"argmax", SIM_AI_CPU, argmax_on_ai_cpu};
    static const struct sim_kernel for_cores = {"argmax", SIM_VECTOR_CORE, argmax_block};

    return (struct sim_operator){name,
                                 "ArgMax",
                                 example_load(on_ai_cpu ? &for_ai_cpu : &for_cores),
                                 on_ai_cpu ? 1 : BANDS,
                                 .input_count = 1,
                                 .output_count = 1,
                                 .tensors = {matrix, {ACL_FLOAT, ACL_FORMAT_ND, {SIDE}}}};
}
