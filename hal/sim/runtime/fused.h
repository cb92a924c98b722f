/* All-reduces within a kernel, which the device's AI CPU serves while the kernel goes on. */
#pragma once

#include "hal/sim/runtime/runtime.h"

aclError fused_launch_server(uint32_t blocks, aclrtStream stream);

/* Its context is the struct device. It waits for the other ranks, and takes the lock itself. */
core_all_reduce fused_all_reduce;
