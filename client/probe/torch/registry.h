/*
 * Keeps the callbacks registered with libtorch only while there may be a job: any callback that
 * asks for inputs makes it box them for every operator. All may be called from any thread.
 */
#pragma once

#include "client/probe/torch/abi.h"

enum {
    TORCH_CALLBACK_COUNT = 3
};

/* Copies and registers them; call it once. False if that failed. */
bool torch_registry_start(const struct torch_library *library,
                          const struct torch_callback callbacks[TORCH_CALLBACK_COUNT]);

/* For a callback that found no job. Calls that have begun still get their end. */
void torch_registry_suspend(void);

/* After a job was joined. Harmless without PyTorch. */
void torch_registry_resume(void);
