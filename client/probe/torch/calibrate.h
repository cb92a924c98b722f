/*
 * Learns a libtorch's layout by watching operators whose arguments are known.
 *
 * Between begin and finish the calling thread runs, with A and B the first two samples:
 *     A.type_as(B)                    (A, B) -> A
 *     B.type_as(A), without autograd  (B, A) -> B
 *     torch.atleast_1d(A, B)          ([A, B]) -> [A, B]
 * Nothing is trusted meanwhile: every read goes through peek.h. One calibration at a time.
 */
#pragma once

#include "client/probe/torch/abi.h"
#include "client/probe/torch/layout.h"

enum {
    TORCH_SAMPLE_MAX_RANK = 8,
    TORCH_MAX_SAMPLES = 8
};

/* A live tensor and the truth about it. The Python hook fills these as arrays of 64-bit words. */
struct torch_sample {
    uint64_t address; /* of its TensorImpl */
    uint64_t dtype;
    uint64_t rank;
    uint64_t sizes[TORCH_SAMPLE_MAX_RANK];
};

/* Copies the samples. `library` must live until finish, which reports any failure. */
void torch_calibrate_begin(const struct torch_library *library, const struct torch_sample *samples,
                           size_t count);

/* Returns NULL and fills `layout`, or returns what went wrong (a constant). */
const char *torch_calibrate_finish(struct torch_layout *layout);
