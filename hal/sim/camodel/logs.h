/* The files that the vendor's simulator writes for each core, in $CAMODEL_LOG_PATH. */
#pragma once

#include "hal/sim/core/core.h"

/* Opens each file anew, so that a profiler may move or truncate them between kernels. */
core_observer logs_write_block;
