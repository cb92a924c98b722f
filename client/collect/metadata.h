/* The files beside each data directory, in the vendor's format. Each gives false with errno. */
#pragma once

#include "client/collect/recording.h"

bool metadata_begin_host(const struct recording *recording);

/* The first device also tells the host's files which chip this is. */
bool metadata_begin_device(const struct recording *recording, const Profd__DeviceOpened *opened);

bool metadata_end(const struct recording *recording);
