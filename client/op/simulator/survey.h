/* What must be known of every core before any is written: its name, and where the code begins. */
#pragma once

#include "client/op/simulator/log_files.h"

struct core_survey {
    const struct core_files *files;
    struct core_id id; /* by the block that it ran, if the logs say */
    uint32_t block;
    uint64_t lowest_pc;
};

/* Reads only as far as it has to. A log that cannot be read is left for the parser to report. */
void survey_core(struct core_survey *survey, const struct core_files *files, bool find_lowest_pc);
