#include "client/export/writers.h"

#include "client/export/framework.h"
#include "client/export/marks.h"
#include "client/export/samples.h"
#include "client/export/session.h"
#include "client/export/tasks.h"
#include "client/export/usage.h"
#include "common/text.h"

/* clang-format off */
summary_writer *const summary_writers[] = {
    write_op_summary,
    write_task_time,
    write_statistics,
    write_cores,
    write_usage,
    write_marks,
    write_memory,
    write_task_details,
    write_bandwidths,
    write_links,
    write_ports,
    NULL,
};

const struct layer_writer layer_writers[] = {
    {draw_calls, "cann", NULL},
    {draw_hardware, "ascend", NULL},
    {draw_steps, "step_trace", "step_trace"},
    {draw_communication, "communication", NULL},
    {draw_overlap, "overlap_analyse", NULL},
    {draw_cores, NULL, NULL},
    {draw_framework, "framework", NULL},
    {draw_cpu_usage, "cpu_usage", NULL},
    {draw_memory_usage, "memory_usage", NULL},
    {draw_network_usage, "network_usage", NULL},
    {draw_disk_usage, "disk_usage", NULL},
    {draw_os_calls, "os_runtime_api", NULL},
    {draw_host_marks, "msproftx", "msprof_tx"},
    {draw_device_marks, "device_tx", "msprof_tx"},
    /* The vendor's timeline holds each of these events twice; ours matches it event for event. */
    {draw_frequency, "freq", NULL},
    {draw_frequency, "freq", NULL},
    {draw_voltages, "freq", NULL},
    {draw_memory, "npu_mem", NULL},
    {draw_hbm, "hbm", NULL},
    {draw_ddr, "ddr", NULL},
    {draw_llc, "llc", NULL},
    {draw_pcie, "pcie", NULL},
    {draw_hccs, "hccs", NULL},
    {draw_nic, "nic", NULL},
    {draw_roce, "roce", NULL},
    {NULL, NULL, NULL},
};

database_writer *const database_writers[] = {
    store_session,
    store_enums,
    store_tasks,
    store_pmu,
    store_cores,
    store_communication,
    store_framework,
    store_usage,
    store_marks,
    store_levels,
    store_memory,
    store_bandwidths,
    store_links,
    store_ports,
    NULL,
};
/* clang-format on */

void draw_layers(const struct export *export, struct timeline *timeline, const char *own_file)
{
    timeline->one_layer = own_file != NULL;
    for (const struct layer_writer *layer = layer_writers; layer->draw; layer++) {
        bool belongs = !own_file || (layer->own_file && text_equal(layer->own_file, own_file));

        if (belongs && request_shows_layer(export->request, layer->key))
            layer->draw(export, timeline);
    }
}
