/* The application's annotations: mstx marks and ranges, and msproftx stamps. */
#pragma once

#include "client/export/writers.h"

summary_writer write_marks;
timeline_writer draw_host_marks;
timeline_writer draw_device_marks;
database_writer store_marks;

/* Marks on streams, as further rows of the open table TASK. */
void store_mark_tasks(const struct export *export, struct database *db, struct db_table *tasks,
                      int64_t first_global_id);
