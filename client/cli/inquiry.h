/* What the subcommands that print share. */
#pragma once

#include "client/cli/options.h"
#include "client/collect/document.h"
#include "proto/protocol.h"

/* One request to the chosen profd. */
Profd__Reply *inquiry_ask(const struct options *options, const Profd__Request *request,
                          Profd__Reply__BodyCase expected, struct error *error);

bool inquiry_check_no_words(const struct options *options, struct error *error);

/* Prints the error, with --json as an object, and returns the exit status. */
int inquiry_fail(const struct options *options, const struct error *error);

/* Passes the status on, unless what was printed could not be written. */
int inquiry_end(int status);

/* Ends the document and prints it. */
void inquiry_print(struct document *document);

void inquiry_put_jobs(struct json_writer *json, Profd__JobInfo *const *jobs, size_t count);
void inquiry_print_jobs(Profd__JobInfo *const *jobs, size_t count);
