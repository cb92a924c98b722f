/* --msproftx and the choice of mstx domains. */
#pragma once

#include "client/cli/options.h"
#include "proto/protocol.h"

bool marker_settings_from(const struct options *options, Profd__Settings *settings,
                          struct error *error);
