/* What the examples share. Every helper ends the program with a message if it fails. */
#pragma once

#include <acl/acl.h>
#include <sim/kernel.h>
#include <sim/operator.h>

#include <stdbool.h>

#define CHECK(call) example_check((call), #call)
void example_check(aclError error, const char *call);

/* Whether `argument` is `prefix` followed by a number, which then goes to `value`. */
bool example_number(const char *argument, const char *prefix, unsigned *value);

/* Prints the options and returns the exit status for a bad command line. */
int example_usage(const char *options);

/* Small whole numbers that depend on `seed`, so that sums are exact in any order. */
void example_fill(float *values, size_t count, unsigned seed);

/* Device memory for `count` values; they are copied from `values` unless that is NULL. */
float *example_on_device(const float *values, size_t count);

/* `kernel` must outlive the handle. */
aclrtFuncHandle example_load(const struct sim_kernel *kernel);

/* Prints the first difference. */
bool example_equal(const float *device_result, const float *host_result, size_t count);

/* In a kernel: what follows on pipe `to` waits for what came before on pipe `from`. */
static inline void example_hand_over(struct sim_core *core, enum sim_pipe from, enum sim_pipe to)
{
    sim_set_flag(core, from, to, 0);
    sim_wait_flag(core, from, to, 0);
}
