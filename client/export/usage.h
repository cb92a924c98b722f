/* Host sampling in the summaries, the timeline and the database. */
#pragma once

#include "client/export/writers.h"

summary_writer write_usage;
timeline_writer draw_cpu_usage, draw_memory_usage, draw_network_usage, draw_disk_usage,
    draw_os_calls;
database_writer store_usage;
