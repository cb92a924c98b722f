/* The outputs that show calls, tasks, collectives and iterations. */
#pragma once

#include "client/export/writers.h"

summary_writer write_op_summary;
summary_writer write_task_time;
/* The short tables: of operators, calls, collectives, iterations and fusions. */
summary_writer write_statistics;

timeline_writer draw_calls;
timeline_writer draw_hardware;
timeline_writer draw_steps;
timeline_writer draw_communication;
timeline_writer draw_overlap;

database_writer store_tasks;
database_writer store_pmu;
database_writer store_communication;

#define HARDWARE_LAYER_NAME "Ascend Hardware"

/* One end of the arrow from a call to what it launched. */
static inline void draw_launch(struct timeline *timeline, struct timeline_track track,
                               enum flow_phase phase, int64_t time, uint32_t connection)
{
    timeline_flow(timeline, track, phase, time, "HostToDevice", "HostToDevice",
                  (uint64_t)connection << 32);
}

/* The row of the task's launch. Tasks that have none take the numbers after those, in turn. */
static inline int64_t global_task_id(const struct task *task, int64_t *next_unlaunched)
{
    return task->launch == NO_ROW ? (*next_unlaunched)++ : task->launch;
}
