/* z = x + y on 8 vector cores. */
#pragma once

#include "example.h"

enum {
    ADD_BLOCKS = 8,
    ADD_BLOCK_LENGTH = 2048,
    ADD_LENGTH = ADD_BLOCKS * ADD_BLOCK_LENGTH,
};

/* Each is ADD_LENGTH values of device memory. */
struct add_arguments {
    const float *x;
    const float *y;
    float *z;
};

/* Loads the kernel and describes it as the operator AddCustom. */
struct sim_operator add_operator(void);
