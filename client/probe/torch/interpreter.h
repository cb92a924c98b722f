/* Sees to it that Python finds the import hook, whatever a wrapper script did to PYTHONPATH. */
#pragma once

#include <stdbool.h>

/* Set by msprof for the application, unless --framework=off: the folder that holds the hook. */
#define PYTHON_HOOK_VARIABLE "MSPROF_PYTHON_HOOK"

/* Call before main. True if this process is a Python that should run the hook. */
bool interpreter_prepare(void);
