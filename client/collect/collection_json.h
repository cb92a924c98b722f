/* What the collector knows and the raw files do not. The verdict is built on it. */
#pragma once

#include "client/collect/recording.h"

/* False with errno. */
bool collection_json_write(const struct recording *recording, bool finished);
