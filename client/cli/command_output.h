/* How commands end: with a JSON document, with an error, or with output that was lost. */
#pragma once

#include "client/base/document.h"
#include "client/cli/options.h"

/* Ends the document and prints it. */
void command_print(struct document *document);

/* Prints the error, with --json as an object, and returns the exit status. */
int command_fail(const struct options *options, const struct error *error);

/* Passes the status on, unless what was printed could not be written. */
int command_check_output(int status);
