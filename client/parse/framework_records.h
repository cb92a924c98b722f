/* Reads the framework stream. */
#pragma once

#include "client/parse/framework.h"

/* Appends signatures, and calls in the order of the files, not yet nested. */
void framework_records_read(struct framework *framework, struct capture *capture);
