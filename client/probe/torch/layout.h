/* Where one build of libtorch keeps what the probe reads. Offsets are in bytes. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Up to this rank the sizes follow the rank; above it a pointer to them does. */
enum {
    TORCH_INLINE_RANK = 5
};

struct torch_layout {
    size_t call_inputs;   /* RecordFunction: first value, count */
    size_t call_outputs;  /* RecordFunction: first value, end */
    size_t call_sequence; /* RecordFunction; 0 if not found */
    size_t list_values;   /* ListImpl: first value, end */
    size_t tensor_rank;   /* TensorImpl */
    size_t tensor_dtype;  /* TensorImpl, 16 bits */
    size_t tensor_extras; /* TensorImpl: a pointer, null in a plain tensor; 0 if not found */
    uint32_t tensor_tag;
    uint32_t list_tag;
};
