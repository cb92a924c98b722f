/* The operators of the example model, besides its add. Each function loads its kernel. */
#pragma once

#include "add_kernel.h"

/* Matrices are SIDE by SIDE, and a block works on one band of rows. */
enum {
    SIDE = 128,
    MATRIX_LENGTH = SIDE * SIDE,
    BANDS = 4,
    BAND_ROWS = SIDE / BANDS,
};

_Static_assert((int)MATRIX_LENGTH == ADD_LENGTH, "the add kernel takes one matrix");

struct matmul_arguments {
    const float *a;
    const float *b;
    float *product;
};

struct relu_arguments {
    float *values; /* changed in place */
};

struct argmax_arguments {
    const float *scores;
    float *columns; /* for each row, where its largest score is */
};

struct sim_operator matmul_operator(const char *name);
struct sim_operator relu_operator(const char *name);
struct sim_operator argmax_operator(const char *name, bool on_ai_cpu);
