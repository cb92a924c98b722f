/* What makes a run of `msprof op` one on a simulator. */
#pragma once

#include "client/op/run/mode.h"
#include "client/op/simulator/installation.h"
#include "client/op/simulator/results.h"

/* The caller fills the first group and zeroes the rest. */
struct simulator_run {
    struct installation installation;
    struct results_request wishes; /* metrics and cores */
    bool keeps_logs;
    bool runs_launcher; /* the program is ours, and not the user's */
    /* For TimelineDetail: the board's kernel directory, which gets the logs and the results. */
    const char *board_directory;

    char *live_directory;
};

/* `run` must outlive the mode. */
struct op_mode simulator_run_mode(struct simulator_run *run);
