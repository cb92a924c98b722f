/*
 * A small classifier, argmax(relu(input * w1 + bias) * w2), run on one batch after another. One
 * stream uploads batches while a second computes, and the results are checked against the host's.
 * With --graph the layers are loaded once, and each batch is an iteration of that graph.
 * With --no-ai-cpu the last layer runs on the AI Cores too.
 */
#include "model_kernels.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    BATCHES = 10
};

typedef float matrix[MATRIX_LENGTH];

static matrix inputs[BATCHES], w1, bias, w2;
static float classes[BATCHES][SIDE];

enum layer {
    DENSE1,
    ADD_BIAS,
    RELU,
    DENSE2,
    ARGMAX,
    LAYERS
};

struct model {
    struct sim_operator layers[LAYERS];
    float *w1, *bias, *w2;
    void *hidden, *scores, *classes;
    aclrtStream upload, compute;
    aclrtEvent uploaded;
};

/* The layers with their arguments, for one place of the input. */
struct pass {
    struct matmul_arguments dense1, dense2;
    struct add_arguments add_bias;
    struct relu_arguments relu;
    struct argmax_arguments argmax;
    struct sim_node nodes[LAYERS];
};

static void load(struct model *model, bool uses_ai_cpu)
{
    *model = (struct model){
        .layers = {matmul_operator("dense1/MatMul"), add_operator(), relu_operator("dense1/Relu"),
                   matmul_operator("dense2/MatMul"), argmax_operator("head/ArgMax", uses_ai_cpu)},
        .w1 = example_on_device(w1, MATRIX_LENGTH),
        .bias = example_on_device(bias, MATRIX_LENGTH),
        .w2 = example_on_device(w2, MATRIX_LENGTH),
    };

    struct sim_operator *add = &model->layers[ADD_BIAS];
    add->name = "dense1/BiasAdd";
    add->type = "Add";
    add->tensors[0] = add->tensors[1] = add->tensors[2] = model->layers[RELU].tensors[0];
    CHECK(sim_operator_malloc(&model->layers[DENSE1], &model->hidden, sizeof(matrix)));
    CHECK(sim_operator_malloc(&model->layers[DENSE2], &model->scores, sizeof(matrix)));
    CHECK(sim_operator_malloc(&model->layers[ARGMAX], &model->classes, sizeof(*classes)));
    CHECK(aclrtCreateStream(&model->upload));
    CHECK(aclrtCreateStream(&model->compute));
    CHECK(aclrtCreateEvent(&model->uploaded));
}

/* The reset of the device frees the rest. */
static void unload(const struct model *model)
{
    CHECK(sim_operator_free(&model->layers[DENSE1], model->hidden));
    CHECK(sim_operator_free(&model->layers[DENSE2], model->scores));
    CHECK(sim_operator_free(&model->layers[ARGMAX], model->classes));
    CHECK(aclrtDestroyEvent(model->uploaded));
}

#define NODE(layer, arguments)                                                                     \
    {                                                                                              \
        &model->layers[layer], &pass->arguments, sizeof(pass->arguments)                           \
    }

static void plan(const struct model *model, const float *input, struct pass *pass)
{
    *pass = (struct pass){
        .dense1 = {input, model->w1, model->hidden},
        .add_bias = {model->hidden, model->bias, model->hidden},
        .relu = {model->hidden},
        .dense2 = {model->hidden, model->w2, model->scores},
        .argmax = {model->scores, model->classes},
        .nodes = {NODE(DENSE1, dense1), NODE(ADD_BIAS, add_bias), NODE(RELU, relu),
                  NODE(DENSE2, dense2), NODE(ARGMAX, argmax)},
    };
}

static void upload(float *input, size_t batch, aclrtStream stream)
{
    CHECK(aclrtMemcpyAsync(input, sizeof(matrix), inputs[batch], sizeof(matrix),
                           ACL_MEMCPY_HOST_TO_DEVICE, stream));
}

static void download(const struct model *model, size_t batch)
{
    CHECK(aclrtMemcpyAsync(classes[batch], sizeof(*classes), model->classes, sizeof(*classes),
                           ACL_MEMCPY_DEVICE_TO_HOST, model->compute));
}

static void run_operator_by_operator(const struct model *model)
{
    for (size_t batch = 0; batch < BATCHES; batch++) {
        float *input = example_on_device(NULL, MATRIX_LENGTH);
        struct pass pass;

        plan(model, input, &pass);
        upload(input, batch, model->upload);
        CHECK(aclrtRecordEvent(model->uploaded, model->upload));
        CHECK(aclrtStreamWaitEvent(model->compute, model->uploaded));
        for (const struct sim_node *node = pass.nodes; node < pass.nodes + LAYERS; node++)
            CHECK(sim_launch_operator(node->op, node->arguments, node->size, model->compute));
        download(model, batch);
    }
}

/* A graph's addresses are fixed, so each batch has to wait for the one before it. */
static void run_as_graph(const struct model *model)
{
    float *input = example_on_device(NULL, MATRIX_LENGTH);
    struct sim_graph *graph;
    struct pass pass;

    plan(model, input, &pass);
    CHECK(sim_graph_load("classifier", pass.nodes, LAYERS, &graph));
    for (size_t batch = 0; batch < BATCHES; batch++) {
        upload(input, batch, model->compute);
        CHECK(sim_graph_execute(graph, model->compute));
        download(model, batch);
    }
    CHECK(sim_graph_unload(graph));
}

static bool matches_host(size_t batch)
{
    matrix hidden;
    matrix scores = {0};
    float expected[SIDE];

    memcpy(hidden, bias, sizeof(hidden));
    example_add_product(hidden, inputs[batch], w1, SIDE, SIDE, SIDE);
    for (size_t i = 0; i < MATRIX_LENGTH; i++)
        hidden[i] = hidden[i] > 0 ? hidden[i] : 0;
    example_add_product(scores, hidden, w2, SIDE, SIDE, SIDE);
    for (size_t row = 0; row < SIDE; row++) {
        const float *of_row = scores + row * SIDE;
        size_t best = 0;

        for (size_t column = 1; column < SIDE; column++)
            best = of_row[column] > of_row[best] ? column : best;
        expected[row] = (float)best;
    }
    return example_equal(classes[batch], expected, SIDE);
}

int main(int argc, char **argv)
{
    unsigned device = 0;
    unsigned seed = 0;
    bool as_graph = false;
    bool uses_ai_cpu = true;
    struct model model;

    for (int i = 1; i < argc; i++) {
        if (strcmp(argv[i], "--graph") == 0)
            as_graph = true;
        else if (strcmp(argv[i], "--no-ai-cpu") == 0)
            uses_ai_cpu = false;
        else if (!example_number(argv[i], "--device=", &device))
            return example_usage("[--device=N] [--graph] [--no-ai-cpu]");
    }
    example_fill(w1, MATRIX_LENGTH, ++seed);
    example_fill(bias, MATRIX_LENGTH, ++seed);
    example_fill(w2, MATRIX_LENGTH, ++seed);
    for (size_t batch = 0; batch < BATCHES; batch++)
        example_fill(inputs[batch], MATRIX_LENGTH, ++seed);

    CHECK(aclInit(NULL));
    CHECK(aclrtSetDevice((int32_t)device));
    load(&model, uses_ai_cpu);
    (as_graph ? run_as_graph : run_operator_by_operator)(&model);
    CHECK(aclrtSynchronizeDevice());
    unload(&model);
    CHECK(aclrtResetDevice((int32_t)device));
    CHECK(aclFinalize());

    for (size_t batch = 0; batch < BATCHES; batch++) {
        if (!matches_host(batch))
            return EXIT_FAILURE;
    }
    printf("model: %d batches match the host's results (simulated device %u)\n", BATCHES, device);
    return EXIT_SUCCESS;
}
