/* The RecordFunction callbacks: one framework record for each call that ends, on any thread. */
#pragma once

#include "client/probe/torch/abi.h"
#include "client/probe/torch/layout.h"

/*
 * Observes from now on, in forks too, whenever there is a job; call it once. With a NULL
 * `layout` they record names and times only. Both are copied. False if nothing could be registered.
 */
bool torch_observer_start(const struct torch_library *library, const struct torch_layout *layout);
