/* What the rest of the runtime needs to know of HCCL's communicators. */
#pragma once

#include "hal/sim/core/core.h"

/* Under the lock: what the ranks of a communicator share, or NULL if it is none. */
const void *hccl_find_group(void *communicator, struct rank_place *place);
