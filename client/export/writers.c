#include "client/export/writers.h"

#include "client/export/framework.h"
#include "client/export/session.h"
#include "client/export/tasks.h"

/* clang-format off */
summary_writer *const summary_writers[] = {
    write_op_summary,
    write_task_time,
    write_statistics,
    NULL,
};

const struct layer_writer layer_writers[] = {
    {draw_calls, "cann", NULL},
    {draw_hardware, "ascend", NULL},
    {draw_steps, "step_trace", "step_trace"},
    {draw_communication, "communication", NULL},
    {draw_overlap, "overlap_analyse", NULL},
    {draw_core_utilization, NULL, NULL},
    {draw_framework, "framework", NULL},
    {NULL, NULL, NULL},
};

database_writer *const database_writers[] = {
    store_session,
    store_enums,
    store_tasks,
    store_pmu,
    store_communication,
    store_framework,
    NULL,
};
/* clang-format on */
