/* What the examples share. Every helper ends the program with a message if it fails. */
#pragma once

#include "kernels/kernels.h"

#include <acl/acl.h>
#include <hccl/hccl.h>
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
void *example_bytes_on_device(const void *bytes, size_t size);

/* `data` is a kernel object, or an array of struct sim_kernel. */
aclrtFuncHandle example_load_from(const void *data, size_t size, const char *name);
/* A kernel of the object that is built from kernels/. */
aclrtFuncHandle example_kernel(const char *name);
/* A kernel that is part of the program. It must outlive the handle. */
aclrtFuncHandle example_load(const struct sim_kernel *kernel);

/* Prints the first difference. */
bool example_equal(const float *device_result, const float *host_result, size_t count);

/* c (m by n) += a (m by k) times b (k by n), on the host. */
void example_add_product(float *c, const float *a, const float *b, size_t m, size_t k, size_t n);

enum {
    EXAMPLE_MAX_RANKS = 16
};

/* From aclInit to aclFinalize: calls `run` on a thread of its own for each of the first devices. */
void example_run_ranks(unsigned ranks, void (*run)(unsigned rank, HcclComm, aclrtStream));
