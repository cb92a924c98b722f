/* What python/msprof_torch_hook.py calls, in this order and on one thread, after `import torch`. */
#pragma once

#include "client/probe/torch/calibrate.h"
#include "common/macros.h"

/*
 * `extension_path` is torch._C's file. Returns 0, and the other two must not be called, if the
 * probe is attached already, or cannot be and has said why.
 */
EXPORTED int msprof_torch_open(const char *extension_path);

/* Starts watching the sample operators. The tensors must live until msprof_torch_record. */
EXPORTED void msprof_torch_calibrate(const struct torch_sample *samples, size_t count);

/* Starts recording. `failure` is NULL, or what went wrong on the Python side. */
EXPORTED void msprof_torch_record(const char *failure);
