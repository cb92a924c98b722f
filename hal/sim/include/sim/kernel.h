/*
 * Kernels for msprof's software device. A kernel is a C function that runs once for each block.
 * The intrinsics below compute real results on float32 data, and each leaves an instruction on one
 * of the core's pipes; docs/software-device.md says how times and counters follow from them.
 *
 * A misused intrinsic ends the kernel with a line on stderr, and the next synchronisation of its
 * stream returns ACL_ERROR_RT_AICORE_EXCEPTION.
 */
#ifndef SIM_KERNEL_H
#define SIM_KERNEL_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

struct sim_core;

enum sim_core_type {
    SIM_CUBE_CORE,
    SIM_VECTOR_CORE,
    SIM_AI_CPU
};

/* An array of these is the "binary" that aclrtBinaryLoadFromData and rtDevBinaryRegister take. */
struct sim_kernel {
    const char *name;
    enum sim_core_type core_type;
    void (*run_block)(struct sim_core *core, const void *arguments);
};

/* A vector core has the unified buffer; a cube core has the other four. */
enum sim_memory {
    SIM_UB,
    SIM_L1,
    SIM_L0A,
    SIM_L0B,
    SIM_L0C
};

enum sim_pipe {
    SIM_PIPE_SCALAR,
    SIM_PIPE_VECTOR,
    SIM_PIPE_CUBE,
    SIM_PIPE_MTE1,    /* L1 to L0A and L0B */
    SIM_PIPE_MTE2,    /* device memory to UB and L1 */
    SIM_PIPE_MTE3,    /* UB to device memory */
    SIM_PIPE_FIXPIPE, /* L0C to device memory */
};

enum {
    SIM_FLAG_IDS = 8
};

uint32_t sim_block_index(const struct sim_core *core);
uint32_t sim_block_count(const struct sim_core *core);

/* Room for count values in one of the core's memories, until the block ends. */
float *sim_alloc(struct sim_core *core, enum sim_memory memory, size_t count);

/* Where the two sides lie selects the pipe. Strides are in values, from one row to the next. */
void sim_copy(struct sim_core *core, float *to, const float *from, size_t count);
void sim_copy_rows(struct sim_core *core, float *to, size_t to_stride, const float *from,
                   size_t from_stride, size_t rows, size_t columns);

/* Element by element, all in UB. out may be one of the inputs. */
void sim_add(struct sim_core *core, float *out, const float *x, const float *y, size_t count);
void sim_mul(struct sim_core *core, float *out, const float *x, const float *y, size_t count);
void sim_relu(struct sim_core *core, float *out, const float *x, size_t count);

/* c (m by n, in L0C) = a (m by k, in L0A) times b (k by n, in L0B), plus c if accumulate. */
void sim_matmul(struct sim_core *core, float *c, const float *a, const float *b, size_t m, size_t k,
                size_t n, int accumulate);

/* Accounts for work done in plain C, as all of an AI CPU kernel's is. */
void sim_scalar(struct sim_core *core, size_t operations);

/*
 * Pipes run side by side. A wait holds pipe `to` until pipe `from` has done everything that came
 * before the matching set, which must be earlier in the program.
 */
void sim_set_flag(struct sim_core *core, enum sim_pipe from, enum sim_pipe to, unsigned id);
void sim_wait_flag(struct sim_core *core, enum sim_pipe from, enum sim_pipe to, unsigned id);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
