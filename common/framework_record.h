/*
 * One finished PyTorch call, as the probe commits it and as it lies in
 * host/data/framework.operators.slice_<n>. docs/pytorch.md describes the format.
 *
 * A record is this header, its input tensors, its output tensors, then zeros up to `size`.
 * A tensor is a dtype byte, a rank byte, and one base-128 number (low group first) per dimension.
 */
#pragma once

#include <stdint.h>

#define FRAMEWORK_FILE_STEM "framework.operators"

enum {
    FRAMEWORK_MAGIC = 0xf7a5,
    FRAMEWORK_FORMAT = 1,
    FRAMEWORK_ALIGNMENT = 8,
    FRAMEWORK_NO_SEQUENCE = -1,
    /* The most that the inputs of a call may take, and likewise its outputs. */
    FRAMEWORK_MAX_TENSOR_BYTES = 16 * 1024,
    FRAMEWORK_MAX_RANK = 64,
    /* As a rank: the tensor has no plain shape, and no dimensions follow. */
    FRAMEWORK_RANK_UNKNOWN = 0xff,
    FRAMEWORK_DTYPE_UNKNOWN = 0xfe,
    /* As a dtype, alone and last: further tensors did not fit. */
    FRAMEWORK_MORE_TENSORS = 0xff,
    FRAMEWORK_DIGIT_BITS = 7,
    FRAMEWORK_DIGIT_CONTINUES = 0x80,
    FRAMEWORK_MAX_DIGITS = 10,
};

enum framework_kind {
    FRAMEWORK_FUNCTION = 0, /* an operator, or a wrapper that PyTorch puts around some */
    FRAMEWORK_BACKWARD = 1, /* an autograd node */
    FRAMEWORK_SCOPE = 2,    /* record_function, an optimizer step, a TorchScript function */
    FRAMEWORK_PARALLEL = 3, /* called by a pool thread, as part of another thread's operator */
    FRAMEWORK_KIND_COUNT
};

/* Little-endian. `magic`, `format` and `size` keep their places in every later format. */
struct framework_record {
    uint16_t magic;
    uint8_t format;
    uint8_t kind;
    uint32_t size; /* of the whole record, a multiple of FRAMEWORK_ALIGNMENT */
    uint32_t thread_id;
    uint16_t input_bytes;
    uint16_t output_bytes;
    uint64_t name_id;  /* in hash_dic */
    uint64_t start_ns; /* the capture's host clock */
    uint64_t end_ns;
    int64_t sequence; /* autograd's number, shared by a forward operator and its node */
};

_Static_assert(sizeof(struct framework_record) == 48, "the header is part of the file format");

static inline uint32_t framework_record_size(uint32_t tensor_bytes)
{
    uint32_t size = (uint32_t)sizeof(struct framework_record) + tensor_bytes;

    return (size + FRAMEWORK_ALIGNMENT - 1) / FRAMEWORK_ALIGNMENT * FRAMEWORK_ALIGNMENT;
}
