/* Runs one of the offline commands on every capture under a directory. */
#pragma once

#include "client/base/text_list.h"
#include "client/cli/options.h"

#include <stddef.h>

/* The PROF directories at or under `output`. `argument`, such as "DIR", names it in an error. */
bool captures_find(const char *output, const char *argument, struct text_list *captures,
                   struct error *error);

/* Does the work for one PROF directory, prints its lines and returns an exit status. */
typedef int capture_action(const char *path, const struct options *options);

/*
 * Several captures are handled at once, each in a process of its own, so that one cannot spoil the
 * rest; their lines appear in order. Returns the highest status.
 */
int captures_run(char *const *paths, size_t count, capture_action *action,
                 const struct options *options);

/* A whole offline command: finds the captures under --output and prints the opening and closing
 * lines. */
int captures_command(const struct options *options, capture_action *action);

/* The vendor's lines around one stage ("export", "query") of one capture. */
void captures_log_start(const char *stage, const char *path);
void captures_log_done(const char *stage, const char *path);
void captures_log_finished(char *const *paths, size_t count);

/* Prints the error and returns the status for it. */
int captures_fail(const struct error *error);

/* Ends a run or a parse: prints the query table unless `status` is a failure, and passes it on. */
int captures_then_query(int status, const char *path, const struct options *options);

/* For --clear: removes the sqlite/ directories that the vendor's parser leaves. */
bool captures_clear(const char *path, struct error *error);
