/* Sees to it that Python finds the import hook, whatever a wrapper script did to PYTHONPATH. */
#pragma once

#include <stdbool.h>

/* Call before main. True if this process is a Python that should run the hook. */
bool interpreter_prepare(void);
