/*
 * A small classifier, argmax(relu(input * w1 + bias) * w2), run on one batch after another. One
 * stream uploads batches while a second computes, and the results are checked against the host's.
 */
#include "model_kernels.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    BATCHES = 10
};

typedef float matrix[MATRIX_LENGTH];

static matrix inputs[BATCHES], w1, bias, w2;
static float classes[BATCHES][SIDE];

struct model {
    struct sim_operator dense1, add_bias, relu, dense2, argmax;
    float *w1, *bias, *w2, *hidden, *scores, *classes;
    aclrtStream upload, compute;
    aclrtEvent uploaded;
};

static void load(struct model *model)
{
    *model = (struct model){
        .dense1 = matmul_operator("dense1/MatMul"),
        .add_bias = add_operator(),
        .relu = relu_operator("dense1/Relu"),
        .dense2 = matmul_operator("dense2/MatMul"),
        .argmax = argmax_operator("head/ArgMax"),
        .w1 = example_on_device(w1, MATRIX_LENGTH),
        .bias = example_on_device(bias, MATRIX_LENGTH),
        .w2 = example_on_device(w2, MATRIX_LENGTH),
        .hidden = example_on_device(NULL, MATRIX_LENGTH),
        .scores = example_on_device(NULL, MATRIX_LENGTH),
        .classes = example_on_device(NULL, SIDE),
    };
    model->add_bias.name = "dense1/BiasAdd";
    model->add_bias.type = "Add";
    model->add_bias.tensors[0] = model->add_bias.tensors[1] = model->add_bias.tensors[2] =
        model->relu.tensors[0];
    CHECK(aclrtCreateStream(&model->upload));
    CHECK(aclrtCreateStream(&model->compute));
    CHECK(aclrtCreateEvent(&model->uploaded));
}

static void queue_batch(const struct model *model, size_t batch)
{
    float *input = example_on_device(NULL, MATRIX_LENGTH);
    struct matmul_arguments dense1 = {input, model->w1, model->hidden};
    struct add_arguments add_bias = {model->hidden, model->bias, model->hidden};
    struct relu_arguments relu = {model->hidden};
    struct matmul_arguments dense2 = {model->hidden, model->w2, model->scores};
    struct argmax_arguments argmax = {model->scores, model->classes};

    CHECK(aclrtMemcpyAsync(input, sizeof(matrix), inputs[batch], sizeof(matrix),
                           ACL_MEMCPY_HOST_TO_DEVICE, model->upload));
    CHECK(aclrtRecordEvent(model->uploaded, model->upload));
    CHECK(aclrtStreamWaitEvent(model->compute, model->uploaded));
    CHECK(sim_launch_operator(&model->dense1, &dense1, sizeof(dense1), model->compute));
    CHECK(sim_launch_operator(&model->add_bias, &add_bias, sizeof(add_bias), model->compute));
    CHECK(sim_launch_operator(&model->relu, &relu, sizeof(relu), model->compute));
    CHECK(sim_launch_operator(&model->dense2, &dense2, sizeof(dense2), model->compute));
    CHECK(sim_launch_operator(&model->argmax, &argmax, sizeof(argmax), model->compute));
    CHECK(aclrtMemcpyAsync(classes[batch], sizeof(*classes), model->classes, sizeof(*classes),
                           ACL_MEMCPY_DEVICE_TO_HOST, model->compute));
}

static float dot_with_column(const float *row, const matrix weights, size_t column)
{
    float sum = 0;

    for (size_t inner = 0; inner < SIDE; inner++)
        sum += row[inner] * weights[inner * SIDE + column];
    return sum;
}

static float classify_on_host(const matrix input, size_t row)
{
    float hidden[SIDE];
    float best_score = 0;
    size_t best = 0;

    for (size_t column = 0; column < SIDE; column++) {
        float sum = dot_with_column(input + row * SIDE, w1, column) + bias[row * SIDE + column];

        hidden[column] = sum > 0 ? sum : 0;
    }
    for (size_t column = 0; column < SIDE; column++) {
        float score = dot_with_column(hidden, w2, column);

        if (column == 0 || score > best_score) {
            best_score = score;
            best = column;
        }
    }
    return (float)best;
}

static bool matches_host(size_t batch)
{
    float expected[SIDE];

    for (size_t row = 0; row < SIDE; row++)
        expected[row] = classify_on_host(inputs[batch], row);
    return example_equal(classes[batch], expected, SIDE);
}

int main(int argc, char **argv)
{
    unsigned device = 0;
    unsigned seed = 0;
    struct model model;

    for (int i = 1; i < argc; i++) {
        if (!example_number(argv[i], "--device=", &device))
            return example_usage("[--device=N]");
    }
    example_fill(w1, MATRIX_LENGTH, ++seed);
    example_fill(bias, MATRIX_LENGTH, ++seed);
    example_fill(w2, MATRIX_LENGTH, ++seed);
    for (size_t batch = 0; batch < BATCHES; batch++)
        example_fill(inputs[batch], MATRIX_LENGTH, ++seed);

    CHECK(aclInit(NULL));
    CHECK(aclrtSetDevice((int32_t)device));
    load(&model);
    for (size_t batch = 0; batch < BATCHES; batch++)
        queue_batch(&model, batch);
    CHECK(aclrtSynchronizeDevice());
    CHECK(aclrtDestroyEvent(model.uploaded));
    /* This also frees the device's streams and memory. */
    CHECK(aclrtResetDevice((int32_t)device));
    CHECK(aclFinalize());

    for (size_t batch = 0; batch < BATCHES; batch++) {
        if (!matches_host(batch))
            return EXIT_FAILURE;
    }
    printf("model: %d batches match the host's results (simulated device %u)\n", BATCHES, device);
    return EXIT_SUCCESS;
}
