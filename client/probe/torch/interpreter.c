#include "client/probe/torch/interpreter.h"

#include "proto/protocol.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool is_first_entry(const char *path, const char *folder)
{
    size_t length = strlen(folder);

    return strncmp(path, folder, length) == 0 && (path[length] == ':' || path[length] == '\0');
}

bool interpreter_prepare(void)
{
    /* Only in Python: a shell has an environment of its own, which is not ready before main. */
    int (*is_initialized)(void) = dlsym(RTLD_DEFAULT, "Py_IsInitialized");

    if (!is_initialized) {
        dlerror(); /* or the application would find our error */
        return false;
    }

    const char *folder = getenv(PROTOCOL_PYTHON_HOOK_VARIABLE);
    const char *path = getenv("PYTHONPATH");
    char *joined;

    /* If Python runs already, it is the hook that has loaded this library. */
    if (!folder || !*folder || is_initialized())
        return false;
    if (!path || !*path) {
        setenv("PYTHONPATH", folder, true);
    } else if (!is_first_entry(path, folder) && asprintf(&joined, "%s:%s", folder, path) >= 0) {
        setenv("PYTHONPATH", joined, true);
        free(joined);
    }
    return true;
}
