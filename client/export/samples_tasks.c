/* Details of single tasks: the phases of AI CPU kernels, their input queues, and L2 cache counts.
 */
#include "client/export/samples.h"

#define CACHE_RATE_DECIMALS 6

static void write_ai_cpu_runs(const struct export *export, struct summaries *summaries)
{
    struct summary *summary =
        summary_open(summaries, "aicpu",
                     "Device_id,Timestamp(us),Node,Compute_time(us),Memcpy_time(us),Task_time(us),"
                     "Dispatch_time(us),Total_time(us),Stream ID,Task ID");

    array_each (run, &export->system->ai_cpu_runs) {
        summary_device(summary, run->device);
        summary_instant(summary, run->time);
        summary_string(summary, export->capture, run->name);
        summary_micros_short(summary, run->compute_ns);
        summary_micros_short(summary, run->copy_ns);
        summary_micros_short(summary, run->run_ns);
        summary_micros_short(summary, run->dispatch_ns);
        summary_micros_short(summary, run->total_ns);
        summary_uint(summary, run->stream);
        summary_uint(summary, run->task);
        summary_end_row(summary);
    }
    summary_close(summary);
}

static void write_queue_events(const struct export *export, struct summaries *summaries)
{
    struct summary *summary =
        summary_open(summaries, "dp", "Device_id,Timestamp(us),Action,Source,Cached Buffer Size");

    array_each (event, &export->system->queue_events) {
        summary_device(summary, event->device);
        summary_instant(summary, event->time);
        summary_string(summary, export->capture, event->action);
        summary_string(summary, export->capture, event->source);
        summary_uint(summary, event->size);
        summary_end_row(summary);
    }
    summary_close(summary);
}

static void write_queue_waits(const struct export *export, struct summaries *summaries)
{
    struct summary *summary = summary_open(
        summaries, "aicpu_mi", "Device_id,Node Name,Start Time(us),End Time(us),Queue Size");

    array_each (wait, &export->system->queue_waits) {
        summary_device(summary, wait->device);
        summary_cstr(summary, "GetNext_dequeue_wait");
        summary_uint(summary, wait->start_us);
        summary_uint(summary, wait->end_us);
        summary_uint(summary, wait->size);
        summary_end_row(summary);
    }
    summary_close(summary);
}

static void write_cache_readings(const struct export *export, struct summaries *summaries)
{
    struct summary *summary = summary_open(
        summaries, "l2_cache", "Device_id,Stream Id,Task Id,Hit Rate,Victim Rate,Op Name");

    array_each (reading, &export->system->cache_readings) {
        summary_device(summary, reading->device);
        summary_uint(summary, reading->stream);
        summary_uint(summary, reading->task);
        summary_fixed(summary, reading->hit_ratio, CACHE_RATE_DECIMALS);
        summary_fixed(summary, reading->victim_ratio, CACHE_RATE_DECIMALS);
        summary_string(summary, export->capture, reading->name);
        summary_end_row(summary);
    }
    summary_close(summary);
}

void write_task_details(const struct export *export, struct summaries *summaries)
{
    write_ai_cpu_runs(export, summaries);
    write_queue_events(export, summaries);
    write_queue_waits(export, summaries);
    write_cache_readings(export, summaries);
}
