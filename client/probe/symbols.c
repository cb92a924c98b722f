#include "client/probe/symbols.h"

#include "common/ascend/profapi_abi.h"

#include <dlfcn.h>
#include <errno.h>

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

static void *find_in_first(const char *const *libraries, size_t count, const char *name)
{
    void *function = NULL;

    for (size_t i = 0; !function && i < count; i++)
        function = symbols_find_in(libraries[i], name);
    return function;
}

void *symbols_find_runtime(const char *name)
{
    static const char *const libraries[] = {NULL, "libascendcl.so", "libacl_rt.so",
                                            "libruntime.so"};

    return find_in_first(libraries, COUNT_OF(libraries), name);
}

void *symbols_find_anywhere(const char *name)
{
    static const char *const others[] = {"libacl_rt_impl.so", "libascendcl_impl.so",
                                         PROFAPI_LIBRARY, "libhccl.so", "libhcomm.so"};
    void *function = symbols_find_runtime(name);

    return function ? function : find_in_first(others, COUNT_OF(others), name);
}
