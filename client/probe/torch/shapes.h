/* Encodes the tensors among a call's values, as common/framework_record.h lays them out. */
#pragma once

#include "client/probe/torch/abi.h"
#include "client/probe/torch/layout.h"

/* Starts zeroed and is reused from call to call; the owner frees `bytes`. */
struct torch_shapes {
    uint8_t *bytes;
    size_t length;
    size_t capacity;
};

/*
 * Each appends at most FRAMEWORK_MAX_TENSOR_BYTES, lists flattened, other values left out. What
 * does not fit is marked. Inputs are valid only in the start callback, outputs in the end callback.
 */
void torch_shapes_add_inputs(struct torch_shapes *shapes, const struct torch_library *library,
                             const struct torch_layout *layout, const struct torch_call *call);
void torch_shapes_add_outputs(struct torch_shapes *shapes, const struct torch_library *library,
                              const struct torch_layout *layout, const struct torch_call *call);
