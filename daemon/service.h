/* Life as a service: readiness, the watchdog, reloading on SIGHUP, and an orderly stop. */
#pragma once

#include "common/error.h"

/*
 * Serves until told to stop, or, if `private`, until the last peer has gone. `config_path` is what
 * SIGHUP reads; if `config_optional`, a missing file means the defaults.
 */
bool service_run(const char *config_path, bool config_optional, bool private, struct error *error);

/* Reads the settings that service_run would. */
struct config;
bool service_read_config(const char *path, bool optional, struct config *out, struct error *error);
