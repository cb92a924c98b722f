/* The time of each core: the console's table, and summary.json, which reports read. */
#pragma once

#include "client/op/simulator/core_figures.h"
#include "client/op/simulator/origin.h"

#define SIMULATION_SUMMARY_NAME "summary.json"

struct core_summary {
    char name[CORE_NAME_SIZE];
    struct core_times times;
};

struct core_summaries ARRAY_OF(struct core_summary);

void simulation_summary_print(const struct core_summaries *cores, const struct origin *origin,
                              uint32_t megahertz);
bool simulation_summary_write(const struct core_summaries *cores, const struct origin *origin,
                              const struct pool *losses, uint32_t megahertz, const char *directory,
                              struct error *error);
