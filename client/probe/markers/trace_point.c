#include "client/probe/markers/trace_point.h"

#include "client/probe/symbols.h"
#include "common/ascend/profapi_abi.h"

int32_t trace_point_queue(uint64_t index, uint16_t point, void *stream)
{
    static void *_Atomic found;
    int32_t (*trace)(uint64_t, uint64_t, uint16_t, void *) =
        symbols_find_cached(&found, "rtProfilerTraceEx");

    return trace ? trace(index, PROFAPI_NO_MODEL, point, stream) : -1;
}
