/* What the command line asks profd to collect. */
#pragma once

#include "client/cli/options.h"
#include "proto/protocol.h"

/* The settings point into the options. Refuses what no chip can do. */
bool job_settings_from(const struct options *options, Profd__Settings *settings,
                       struct error *error);

/* Whether some chip has these counters. */
bool job_settings_check_metrics(const char *request, struct error *error);
