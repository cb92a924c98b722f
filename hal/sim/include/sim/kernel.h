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
    SIM_AI_CPU,
    SIM_MIX, /* each block runs three times: on a cube core, then on its two vector cores */
};

/* In place of a kernel object, the calls that register a binary take an array of these. */
struct sim_kernel {
    const char *name;
    enum sim_core_type core_type;
    void (*run_block)(struct sim_core *core, const void *arguments);
};

/*
 * Begins a kernel of a kernel object; its body follows, with the parameters `core` and `arguments`.
 * Build with: cc -Og -g -shared -fPIC. Higher levels merge calls, and with them their lines.
 */
#define SIM_KERNEL_SECTION "sim_kernels"
#define SIM_KERNEL(name, core_type)                                                                \
    __attribute__((visibility("protected"))) void name(struct sim_core *, const void *);           \
    static const struct sim_kernel name##_entry                                                    \
        __attribute__((used, aligned(8), section(SIM_KERNEL_SECTION))) = {#name, core_type, name}; \
    void name(struct sim_core *core, __attribute__((unused)) const void *arguments)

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
    SIM_PIPE_HCCL,    /* the AI CPU that serves sim_all_reduce */
};

enum {
    SIM_FLAG_IDS = 8,
    SIM_MARK_IDS = 10,
};

uint32_t sim_block_index(const struct sim_core *core);
uint32_t sim_block_count(const struct sim_core *core);
/* In a mix kernel: this run's kind of core, and which of the block's cores of that kind. */
enum sim_core_type sim_core_kind(const struct sim_core *core);
uint32_t sim_sub_block_index(const struct sim_core *core);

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

/* The same three for the cube's float16 operands, given as their bits. c stays float32. */
typedef uint16_t sim_half;
sim_half *sim_alloc_halves(struct sim_core *core, enum sim_memory memory, size_t count);
void sim_copy_halves(struct sim_core *core, sim_half *to, size_t to_stride, const sim_half *from,
                     size_t from_stride, size_t rows, size_t columns);
void sim_matmul_halves(struct sim_core *core, float *c, const sim_half *a, const sim_half *b,
                       size_t m, size_t k, size_t n, int accumulate);

/* Accounts for work done in plain C, as all of an AI CPU kernel's is. */
void sim_scalar(struct sim_core *core, size_t operations);

/*
 * Pipes run side by side. A flag's nth wait holds pipe `to` until pipe `from` has come to its nth
 * set. Flags decide times only: values are computed in the order of the program.
 */
void sim_set_flag(struct sim_core *core, enum sim_pipe from, enum sim_pipe to, unsigned id);
void sim_wait_flag(struct sim_core *core, enum sim_pipe from, enum sim_pipe to, unsigned id);

/* In a mix kernel: a vector core's nth wait ends when the cube's pipe comes to its nth signal. */
void sim_signal_vectors(struct sim_core *core, enum sim_pipe from);
void sim_wait_for_cube(struct sim_core *core);

/* These four wait for all pipes first. KernelScale counts only what lies between the first two. */
void sim_metrics_start(struct sim_core *core);
void sim_metrics_stop(struct sim_core *core);
/* A span in the simulator's pipeline; id is below SIM_MARK_IDS. */
void sim_mark_start(struct sim_core *core, unsigned id);
void sim_mark_stop(struct sim_core *core, unsigned id);

/*
 * Sums values of device memory, in place, over the ranks of an HcclComm, whose kernels must all
 * make the same calls. Before the kernel, the host launches the server with
 * rtAicpuKernelLaunchExWithArgs. The wait holds the scalar pipe until all sums so far are done.
 */
void sim_all_reduce(struct sim_core *core, void *communicator, float *values, size_t count);
void sim_all_reduce_wait(struct sim_core *core);

/* A wait that never ends is reported with its line, whether or not there is debug information. */
void sim_note_line(struct sim_core *core, const char *file, unsigned line);
#define sim_wait_flag(core, from, to, id)                                                          \
    (sim_note_line(core, __FILE__, __LINE__), sim_wait_flag(core, from, to, id))
#define sim_wait_for_cube(core) (sim_note_line(core, __FILE__, __LINE__), sim_wait_for_cube(core))

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
