/* collection.json: what the collector knows and the raw files do not. The verdict is built on it.
 */
#pragma once

#include "client/collect/recording.h"

/* False with errno. */
bool report_write(const struct recording *recording, bool finished);
