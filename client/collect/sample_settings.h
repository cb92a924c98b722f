#pragma once

#include "proto/protocol.h"

#include <stdbool.h>

/* The text of sample.json, for the caller to free. `opened` is NULL for a host without devices. */
char *sample_settings_describe(const Profd__Settings *settings, bool for_host,
                               const Profd__DeviceOpened *opened);
