#include "client/probe/markers/trace_point.h"

#include "client/probe/symbols.h"
#include "common/ascend/profapi_abi.h"

#include <stdatomic.h>

typedef int32_t (*trace_function)(uint64_t index, uint64_t model, uint16_t point, void *stream);

int32_t trace_point_queue(uint64_t index, uint16_t point, void *stream)
{
    static _Atomic trace_function found;
    trace_function trace = found;

    if (!trace)
        found = trace = symbols_find_runtime("rtProfilerTraceEx");
    return trace ? trace(index, PROFAPI_NO_MODEL, point, stream) : -1;
}
