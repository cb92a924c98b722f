/* A file per command. Each prints its own lines and returns the exit status. */
#pragma once

#include "client/cli/command_output.h"

#include <stddef.h>

int command_help(const struct options *options);
int command_version(const struct options *options);
int command_run(const struct options *options);
int command_status(const struct options *options);
int command_jobs(const struct options *options);
int command_cancel(const struct options *options);
int command_doctor(const struct options *options);
int command_parse(const struct options *options);
int command_query(const struct options *options);
int command_export(const struct options *options);
int command_analyze(const struct options *options);
int command_report(const struct options *options);
int command_stats(const struct options *options);
int command_advise(const struct options *options);
int command_diff(const struct options *options);

int command_op(const struct options *options);
int command_op_export(const struct options *options);
int command_op_simulator(const struct options *options);
int command_op_simulator_export(const struct options *options);

/* For a probe, not for people: holds the job that an application asks for itself. */
int command_serve(void);

/* Refuses export options that cannot work, so that a run fails before it starts. */
bool command_export_check(const struct options *options, struct error *error);

/*
 * Ends a run: exports and queries the PROF directories that it wrote, and prints the closing lines.
 * Returns 0, 65 for an incomplete capture under --strict, or 255.
 */
int command_export_collected(const struct options *options, char *const *captures, size_t count,
                             bool with_stats);

/* The screen of stats within those lines. */
struct survey;
void command_stats_collected(const struct survey *survey);
