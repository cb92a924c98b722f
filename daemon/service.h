/* Life as a service: readiness, the watchdog, reloading on SIGHUP, and an orderly stop. */
#pragma once

#include "daemon/config.h"

/* Serves until told to stop, or, if `private`, until the last peer has gone. */
bool service_run(const struct config_source *reloaded, bool private, struct error *error);
