#include "client/probe/symbols.h"

#include "common/ascend/profapi_abi.h"

#include <dlfcn.h>
#include <errno.h>
#include <string.h>

/* A NULL library is whatever follows the probe in the global scope. */
void *symbols_find_in(const char *library, const char *name)
{
    int cause = errno;
    void *handle = library ? dlopen(library, RTLD_LAZY | RTLD_NOLOAD) : RTLD_NEXT;
    void *function = handle ? dlsym(handle, name) : NULL;

    dlerror(); /* or the application would find our error */
    errno = cause;
    return function;
}

void *symbols_find_profapi(const char *name)
{
    void *function = symbols_find_in(PROFAPI_LIBRARY, name);

    return function ? function : symbols_find_in(NULL, name);
}

void *symbols_find_runtime(const char *name)
{
    static const char *const libraries[] = {NULL, "libascendcl.so", "libacl_rt.so",
                                            "libruntime.so"};
    void *function = NULL;

    for (size_t i = 0; !function && i < COUNT_OF(libraries); i++)
        function = symbols_find_in(libraries[i], name);
    return function;
}

/*
 * A function that this CANN lacks is sought again on every call, and a library that is not loaded
 * costs a search on disk. So each is asked only for names of its own kind.
 */
void *symbols_find_anywhere(const char *name)
{
    static const struct {
        const char *library;
        const char *in_names;
    } others[] = {
        {"libacl_rt_impl.so", "Impl"}, {"libascendcl_impl.so", "Impl"}, {PROFAPI_LIBRARY, "prof"},
        {"libhccl.so", "Hccl"},        {"libhcomm.so", "Hccl"},
    };
    void *function = symbols_find_runtime(name);

    for (size_t i = 0; !function && i < COUNT_OF(others); i++) {
        if (strstr(name, others[i].in_names))
            function = symbols_find_in(others[i].library, name);
    }
    return function;
}
