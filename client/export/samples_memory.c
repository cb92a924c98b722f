/* Memory in use on a device, by its modules, and by the graph engine's operators. */
#include "client/export/samples.h"
#include "common/ascend/enums.h"

#include <stdio.h>

#define NAME_SIZE 32
#define GRAPH_ENGINE "GE"

static const char *owner_of(const struct memory_sample *sample)
{
    return sample->whole_device ? "Device" : "APP";
}

static void write_kilobytes(struct summary *summary, uint64_t bytes)
{
    summary_real(summary, (double)bytes / BYTES_PER_KB);
}

static void write_totals(struct summary *summary, const struct memory_event *event)
{
    write_kilobytes(summary, event->total_allocated);
    write_kilobytes(summary, event->total_reserved);
}

static void end_with_device(struct summary *summary, int device)
{
    char name[NAME_SIZE];

    snprintf(name, sizeof(name), "NPU:%d", device);
    summary_cstr(summary, name);
    summary_end_row(summary);
}

static void write_usage(const struct system_data *system, struct summaries *summaries)
{
    struct summary *summary = summary_open(
        summaries, "npu_mem", "Device_id,event,ddr(KB),hbm(KB),memory(KB),timestamp(us)");

    array_each (sample, &system->memory) {
        summary_device(summary, sample->device);
        summary_cstr(summary, owner_of(sample));
        summary_uint(summary, sample->ddr / KIB);
        summary_uint(summary, sample->hbm / KIB);
        summary_uint(summary, (sample->ddr + sample->hbm) / KIB);
        summary_instant(summary, sample->time);
        summary_end_row(summary);
    }
    summary_close(summary);
}

static void write_modules(const struct system_data *system, struct summaries *summaries)
{
    struct summary *summary = summary_open(
        summaries, "npu_module_mem", "Device_id,Component,Timestamp(us),Total Reserved(KB),Device");

    array_each (sample, &system->modules) {
        const char *name = ascend_enum_name(ASCEND_MODULE, sample->module);

        summary_device(summary, sample->device);
        summary_cstr(summary, name ? name : "UNKNOWN");
        summary_instant(summary, sample->time);
        summary_int(summary, sample->bytes < 0 ? sample->bytes : sample->bytes / (int64_t)KIB);
        end_with_device(summary, sample->device);
    }
    summary_close(summary);
}

static void write_events(const struct system_data *system, struct summaries *summaries)
{
    struct summary *summary = summary_open(
        summaries, "memory_record",
        "Device_id,Component,Timestamp(us),Total Allocated(KB),Total Reserved(KB),Device");

    array_each (event, &system->memory_events) {
        summary_device(summary, event->device);
        summary_cstr(summary, GRAPH_ENGINE);
        summary_instant(summary, event->time);
        write_totals(summary, event);
        end_with_device(summary, event->device);
    }
    summary_close(summary);
}

static void write_blocks(const struct export *export, struct summaries *summaries)
{
    struct summary *summary =
        summary_open(summaries, "operator_memory",
                     "Device_id,Name,Size(KB),Allocation Time(us),Duration(us),"
                     "Allocation Total Allocated(KB),Allocation Total Reserved(KB),"
                     "Release Total Allocated(KB),Release Total Reserved(KB),Device");

    array_each (block, &export->system->memory_blocks) {
        const struct memory_event *allocation = &block->allocation, *release = &block->release;

        summary_device(summary, allocation->device);
        summary_string(summary, export->capture, allocation->name);
        write_kilobytes(summary, allocation->bytes);
        summary_instant(summary, allocation->time);
        summary_micros_short(summary, release->release ? release->time - allocation->time : 0);
        write_totals(summary, allocation);
        write_totals(summary, release);
        end_with_device(summary, allocation->device);
    }
    summary_close(summary);
}

static void write_plans(const struct export *export, struct summaries *summaries)
{
    struct summary *summary = summary_open(
        summaries, "static_op_mem",
        "Device_id,Op Name,Model Name,Graph ID,Node Index Start,Node Index End,Size(KB)");

    array_each (plan, &export->system->planned_memory) {
        summary_device(summary, HOST_DEVICE);
        summary_string(summary, export->capture, plan->name);
        summary_string(summary, export->capture, plan->model);
        summary_uint(summary, plan->graph);
        summary_uint(summary, plan->first_node);
        summary_uint(summary, plan->last_node);
        summary_real(summary, (double)plan->bytes / BYTES_PER_KB);
        summary_end_row(summary);
    }
    summary_close(summary);
}

void write_memory(const struct export *export, struct summaries *summaries)
{
    write_usage(export->system, summaries);
    write_modules(export->system, summaries);
    write_events(export->system, summaries);
    write_blocks(export, summaries);
    write_plans(export, summaries);
}

void draw_memory(const struct export *export, struct timeline *timeline)
{
    static const char *const kinds[] = {"DDR", "HBM", "Memory"};
    char name[NAME_SIZE];

    array_each (sample, &export->system->memory) {
        const uint64_t bytes[] = {sample->ddr, sample->hbm, sample->ddr + sample->hbm};
        uint32_t pid = timeline_process(timeline, LAYER_NPU_MEMORY, sample->device, "NPU MEM");

        for (size_t i = 0; i < COUNT_OF(kinds); i++) {
            snprintf(name, sizeof(name), "%s/%s", owner_of(sample), kinds[i]);
            timeline_value(timeline, pid, name, sample->time, "KB",
                           (double)bytes[i] / BYTES_PER_KB);
        }
    }
}

static void store_usage(const struct system_data *system, struct database *db)
{
    struct db_table *table = db_table_open(
        db, "NPU_MEM",
        "type INTEGER, ddr NUMERIC, hbm NUMERIC, timestampNs INTEGER, deviceId INTEGER");

    array_each (sample, &system->memory) {
        db_ints(table, db_cstring(db, sample->whole_device ? "device" : "app"),
                (int64_t)sample->ddr, (int64_t)sample->hbm, sample->time, sample->device);
    }
    db_table_close(table);
}

static void store_modules(const struct system_data *system, struct database *db)
{
    struct db_table *table = db_table_open(
        db, "NPU_MODULE_MEM",
        "moduleId INTEGER, timestampNs INTEGER, totalReserved NUMERIC, deviceId INTEGER");

    array_each (sample, &system->modules) {
        db_ints(table, sample->module, sample->time, sample->bytes, sample->device);
    }
    db_table_close(table);
}

static void store_events(const struct export *export, struct database *db)
{
    struct db_table *table = db_table_open(
        db, "NPU_OP_MEM",
        "operatorName INTEGER, addr INTEGER, type INTEGER, size INTEGER, timestampNs INTEGER, "
        "globalTid INTEGER, totalAllocate NUMERIC, totalReserve NUMERIC, component INTEGER, "
        "deviceId INTEGER");

    array_each (event, &export->system->memory_events) {
        db_ints(table, event->name, (int64_t)event->address,
                db_cstring(db, event->release ? "release" : "allocate"), (int64_t)event->bytes,
                event->time, global_tid(export->capture, event->thread),
                (int64_t)event->total_allocated, (int64_t)event->total_reserved,
                db_cstring(db, GRAPH_ENGINE), event->device);
    }
    db_table_close(table);
}

void store_memory(const struct export *export, struct database *db)
{
    store_usage(export->system, db);
    store_modules(export->system, db);
    store_events(export, db);
}
