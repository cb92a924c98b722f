/* PyTorch calls in the timeline and the database. */
#pragma once

#include "client/export/database.h"
#include "client/export/timeline.h"
#include "client/parse/framework.h"

void framework_write_timeline(const struct framework *framework, const struct capture *capture,
                              struct timeline *timeline);

/* The database's first strings must be the capture's. */
void framework_write_database(const struct framework *framework, const struct capture *capture,
                              struct database *db, struct window window);
