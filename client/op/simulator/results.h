/* From one kernel's simulator logs to its simulator/ directory. */
#pragma once

#include "client/op/simulator/origin.h"
#include "client/op/simulator/socs.h"

#define SIMULATOR_DIRECTORY "simulator"
#define SIMULATOR_INSTRUCTION_TABLE "instr_exe" /* in the name of a core's CSV */

enum throughput_wish {
    THROUGHPUT_UNWANTED,
    THROUGHPUT_WANTED,
    THROUGHPUT_IF_LOGGED,
};

struct pool;

struct results_request {
    const char *dump_directory;
    const char *kernel_directory; /* simulator/ is made in it */
    struct simulated_soc soc;
    struct origin origin; /* `soc` takes the place of its chip */
    bool with_flags;
    enum throughput_wish throughput;
    uint64_t core_ids;     /* a bit for each block; 0 for all */
    bool is_one_of_many;   /* then the CSVs' names end in the time, as the vendor's do */
    struct pool *warnings; /* if not NULL, they are added to it and nothing is printed */
};

/*
 * Prints the table of cores. Damage to the logs draws warnings; it fails if no core has any
 * instruction, or if a file cannot be written.
 */
bool simulator_results_make(const struct results_request *request, struct error *error);

/* Whether the directory holds an instruction log that is not empty. */
bool simulator_logs_exist(const char *directory);

/* Sets the error for one that does not, and gives false. */
bool simulator_logs_missing(const char *directory, struct error *error);
