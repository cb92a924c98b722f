#include "client/export/writers.h"

#include "client/export/framework.h"
#include "client/export/session.h"
#include "client/export/tasks.h"
#include "client/export/usage.h"

/* clang-format off */
summary_writer *const summary_writers[] = {
    write_op_summary,
    write_task_time,
    write_statistics,
    write_usage,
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
    {draw_cpu_usage, "cpu_usage", NULL},
    {draw_memory_usage, "memory_usage", NULL},
    {draw_network_usage, "network_usage", NULL},
    {draw_disk_usage, "disk_usage", NULL},
    {draw_os_calls, "os_runtime_api", NULL},
    {NULL, NULL, NULL},
};

database_writer *const database_writers[] = {
    store_session,
    store_enums,
    store_tasks,
    store_pmu,
    store_communication,
    store_framework,
    store_usage,
    NULL,
};
/* clang-format on */
