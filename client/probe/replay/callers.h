/* Who called the runtime. HCCL allocates with the application's own calls, so only that differs. */
#pragma once

#include <stdbool.h>

bool callers_include_collectives(void);
