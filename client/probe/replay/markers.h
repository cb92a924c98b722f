/* The mstx ranges that --mstx and --mstx-include choose. */
#pragma once

#include <stdbool.h>

/* Whether the calling thread is inside one; always, without --mstx=on. */
bool markers_in_range(void);
