/* The PyTorch calls of a capture, nested. Damage goes to the capture's findings. */
#pragma once

#include "client/parse/capture.h"

enum framework_role {
    ROLE_OPERATOR, /* such as aten::conv2d */
    ROLE_PARALLEL, /* a piece of another thread's operator */
    ROLE_BACKWARD, /* an autograd node */
    ROLE_WRAPPER,  /* PyTorch's own range around operators */
    ROLE_SCOPE,
    ROLE_COUNT
};

/* What calls have in common. Tensor lists are STRING_NA where there is no tensor. */
struct framework_signature {
    string_id name;
    enum framework_role role;
    struct tensor_list inputs;
    struct tensor_list outputs;
    uint32_t info; /* in capture.operators, or NO_ROW */
};

struct framework_call {
    int64_t start;
    int64_t end;
    int64_t sequence; /* negative if it has none */
    uint32_t thread;
    uint32_t signature;
    uint32_t parent; /* the innermost call on its thread that contains it, or NO_ROW */
    uint32_t depth;
};

/* Empty when all zeros. */
struct framework {
    struct ARRAY_OF(struct framework_signature) signatures;
    struct ARRAY_OF(struct framework_call) calls; /* by start, so parents come first */
};

/*
 * Call after capture_parse. Adds to the capture's strings and, if the process ran nothing on an
 * NPU, fills its host_operators with the outermost operators.
 */
void framework_parse(struct framework *framework, struct capture *capture);
void framework_free(struct framework *framework);

static inline const struct framework_signature *
framework_signature(const struct framework *framework, const struct framework_call *call)
{
    return &framework->signatures.items[call->signature];
}
