/* Edited copies of the vendor simulator's settings, which its installation keeps read-only. */
#pragma once

#include "client/op/simulator/installation.h"

/*
 * Turns on parallel simulation, the cache model and prompt flushing, and with `log_transfers` the
 * log that PMSampling reads. `directory` exists. `written` says whether any file needed a copy.
 */
bool simulator_settings_write(const struct installation *installation, bool log_transfers,
                              const char *directory, bool *written, struct error *error);
