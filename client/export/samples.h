/* The writers of what a device samples or reports beside its tasks. */
#pragma once

#include "client/export/writers.h"

/* samples_bandwidth.c */
summary_writer write_bandwidths;
timeline_writer draw_hbm;
timeline_writer draw_ddr;
timeline_writer draw_llc;
database_writer store_bandwidths;

/* samples_cores.c */
summary_writer write_cores;
timeline_writer draw_cores;
database_writer store_cores;

/* samples_links.c */
summary_writer write_links;
timeline_writer draw_pcie;
timeline_writer draw_hccs;
database_writer store_links;

/* samples_ports.c */
summary_writer write_ports;
timeline_writer draw_nic;
timeline_writer draw_roce;
database_writer store_ports;

/* samples_memory.c */
summary_writer write_memory;
timeline_writer draw_memory;
database_writer store_memory;

/* samples_levels.c */
timeline_writer draw_frequency;
timeline_writer draw_voltages;
database_writer store_levels;

/* samples_tasks.c */
summary_writer write_task_details;

/* DDR and HCCS: a time, and two rates in whole bytes a second. `columns` is their SQL. */
void store_traffic(struct database *db, const char *name, const char *columns,
                   const struct traffic_list *samples);

/* The least, greatest and mean of some values. Empty when all zeros. */
struct spread {
    double least;
    double most;
    double sum;
    size_t count;
};

static inline void spread_add(struct spread *spread, double value)
{
    spread->least = spread->count ? MIN_OF(spread->least, value) : value;
    spread->most = spread->count ? MAX_OF(spread->most, value) : value;
    spread->sum += value;
    spread->count++;
}

/* Not a number if it is empty, which a summary shows as missing. */
static inline double spread_mean(const struct spread *spread)
{
    return spread->count ? spread->sum / (double)spread->count : __builtin_nan("");
}

/* In MB/s, for both rates of one device. */
void spread_traffic(const struct traffic_list *samples, int device, struct spread spreads[2]);
