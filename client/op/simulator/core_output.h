/* One core, from its logs to the files in its own directory. */
#pragma once

#include "client/op/result_file.h"
#include "client/op/simulator/results.h"
#include "client/op/simulator/traces.h"

/* What all cores of a kernel have in common. */
struct kernel_context {
    const struct results_request *request;
    char *directory;
    struct source_lines *lines; /* NULL without debug information */
    uint64_t start_pc;
    char stamp[RESULT_STAMP_SIZE]; /* ends the CSVs' names; may be "" */
};

/* It must not be moved once read. */
struct core_output {
    struct core_run run;
    struct core_figures figures;
    struct trace_text text;
};

/* Fails if a log is missing or unreadable, or no instruction is whole. Free it in any case. */
bool core_output_read(struct core_output *core, const struct kernel_context *kernel,
                      const struct core_files *files, struct error *error);
bool core_output_write(const struct core_output *core, const struct kernel_context *kernel,
                       const char *name, struct error *error);
void core_output_free(struct core_output *core);
