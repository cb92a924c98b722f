/* Points in a stream at which the device notes the time, for its TS track. */
#pragma once

#include <stdint.h>

/* The runtime's code, or -1 if the application has not loaded a runtime. */
int32_t trace_point_queue(uint64_t index, uint16_t point, void *stream);
