/* Environment variables that several of our programs and libraries must spell alike. */
#pragma once

#define VARIABLE_PROFD_SOCKET "PROFD_SOCKET"

/* CANN's. */
#define VARIABLE_CANN_HOME "ASCEND_HOME_PATH"
#define VARIABLE_VISIBLE_DEVICES "ASCEND_RT_VISIBLE_DEVICES"
#define VARIABLE_SIMULATOR_LOGS "CAMODEL_LOG_PATH"
#define VARIABLE_SIMULATOR_SOC "CAMODEL_SOC_VERSION"

/* The software device's; docs/software-device.md describes them. */
#define VARIABLE_SIM_DEVICES "MSPROF_SIM_DEVICES"
#define VARIABLE_SIM_VISIBLE "MSPROF_SIM_VISIBLE"
#define VARIABLE_SIM_MACHINE "MSPROF_SIM_MACHINE"
/* Names the descriptor of the machine of an application that is already running. */
#define VARIABLE_SIM_MACHINE_FD "MSPROF_SIM_MACHINE_FD"

/* A profd's machine lies beside its socket, under that name and this suffix. */
#define SIM_MACHINE_SUFFIX ".sim"
