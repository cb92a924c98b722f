/* The count of what a process's data lost on the way, by source. */
#pragma once

#include "daemon/process.h"

struct loss_totals {
    uint64_t records;
    uint64_t bytes; /* of device channels */
};

/* Counts what profd itself dropped. */
void loss_count(struct process *process, struct record_header source, uint64_t count);

/* Adds the rings' own counts, and sends msprof the process's ProcessLeft. */
void loss_report(struct process *process);

/* What the job's present processes have lost and not yet reported. */
struct loss_totals loss_unreported(const struct job *job);
