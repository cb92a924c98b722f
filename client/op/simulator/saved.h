/* Reads back a `simulator/` directory of results, ours or the vendor's, for reports and diffs. */
#pragma once

#include "client/base/pool.h"
#include "client/op/simulator/results.h"

/* The time in which a pipe executed something other than flags and barriers. */
struct saved_pipe {
    string_id name;
    double busy_us;
};

struct saved_core {
    string_id name;
    uint64_t executed;  /* instructions and user marks */
    double duration_us; /* from the first start to the last end */
    struct ARRAY_OF(struct saved_pipe) pipes;
};

struct saved_simulation {
    struct pool strings;
    string_id kernel; /* "" if unknown, as is `soc` */
    string_id soc;
    bool software_device;                     /* the model was ours, not the vendor's */
    struct row_list losses;                   /* string ids: what the results lack, in sentences */
    struct ARRAY_OF(struct saved_core) cores; /* by block, the cube core first */
};

/* Whether a kernel's directory (the OPPROF root, for a single launch) has simulator results. */
bool saved_simulation_exists(const char *kernel_directory);

/* After a failure there is nothing to free. */
bool saved_simulation_load(struct saved_simulation *simulation, const char *kernel_directory,
                           struct error *error);
void saved_simulation_free(struct saved_simulation *simulation);
