/* Files of the installed tree, found from the running program so that the tree can be moved. */
#pragma once

#include "common/error.h"

#include <limits.h>

#define INSTALL_MSPROF "bin/msprof"
#define INSTALL_PROFD "bin/profd"
#define INSTALL_PROBE "lib/libmsprof_probe.so"
#define INSTALL_REPLAY "lib/libmsprof_replay.so"
#define INSTALL_KERNEL_LAUNCHER "lib/msprof/kernel-launcher"
#define INSTALL_PYTHON "lib/msprof/python"
#define INSTALL_PYTHON_PACKAGES "lib/msprof/site-packages"
#define INSTALL_SIM_ROOT "lib/msprof/sim"
#define INSTALL_SIM_LIBRARIES INSTALL_SIM_ROOT "/lib64"
#define INSTALL_SIM_DRIVER INSTALL_SIM_LIBRARIES "/libascend_hal.so"

/* Fails if the file is not there. */
bool install_path(const char *relative, char path[PATH_MAX], struct error *error);

/* The same for a library: `file` is its own real path, in lib/. */
bool install_path_from(const char *file, const char *relative, char path[PATH_MAX],
                       struct error *error);
