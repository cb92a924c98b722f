#include "client/probe/markers/trace_point.h"

#include "common/ascend/profapi_abi.h"
#include "common/macros.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdatomic.h>

#define TRACE_FUNCTION "rtProfilerTraceEx"

typedef int32_t (*trace_function)(uint64_t index, uint64_t model, uint16_t point, void *stream);

/*
 * Python loads CANN with RTLD_LOCAL, so it is asked for by name. A handle is never closed, which
 * keeps the function valid.
 */
static trace_function find(void)
{
    static const char *const libraries[] = {"libruntime.so", "libascendcl.so"};
    int cause = errno;
    void *function = dlsym(RTLD_DEFAULT, TRACE_FUNCTION);

    for (size_t i = 0; !function && i < COUNT_OF(libraries); i++) {
        void *library = dlopen(libraries[i], RTLD_LAZY | RTLD_NOLOAD);

        function = library ? dlsym(library, TRACE_FUNCTION) : NULL;
    }
    dlerror(); /* or the application would find our error */
    errno = cause;
    return function;
}

int32_t trace_point_queue(uint64_t index, uint16_t point, void *stream)
{
    static _Atomic trace_function found;
    trace_function trace = found;

    if (!trace)
        found = trace = find();
    return trace ? trace(index, PROFAPI_NO_MODEL, point, stream) : -1;
}
