/* What the subcommands that ask profd share. */
#pragma once

#include "client/cli/command_output.h"
#include "proto/protocol.h"

/* One request to the chosen profd. */
Profd__Reply *inquiry_ask(const struct options *options, const Profd__Request *request,
                          Profd__Reply__BodyCase expected, struct error *error);

bool inquiry_check_no_words(const struct options *options, struct error *error);

void inquiry_put_jobs(struct json_writer *json, Profd__JobInfo *const *jobs, size_t count);
void inquiry_print_jobs(Profd__JobInfo *const *jobs, size_t count);
