/* Finds the RecordFunction interface in a PyTorch that the application has already loaded. */
#pragma once

#include "client/probe/torch/abi.h"

/*
 * `extension_path` is a loaded library that depends on libtorch; nothing new is loaded.
 * Returns NULL, or the reason (a constant) why this PyTorch cannot be observed.
 */
const char *torch_library_find(struct torch_library *library, const char *extension_path);

/* Whether any libtorch is in this process. */
bool torch_library_loaded(void);
