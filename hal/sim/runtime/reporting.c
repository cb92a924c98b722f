#include "hal/sim/runtime/reporting.h"

#include "hal/sim/runtime/switches.h"

#include <string.h>
#include <unistd.h>

enum {
    REPORTER_INIT = 1,
};

static const struct {
    const char *acl_name;
    uint32_t acl_type;
    uint32_t runtime_type;
    const char *runtime_name;
} calls[] = {
#define X(function, acl_type, runtime_type, runtime_name)                                          \
    {#function, acl_type, runtime_type, runtime_name},
    TRACED_CALLS(X)
#undef X
};

static const struct {
    uint32_t type;
    const char *name;
} runtime_types[] = {
    {HOST_TASK_KERNEL_AICORE, "KERNEL_AICORE"},
    {HOST_TASK_KERNEL_AICPU, "KERNEL_AICPU"},
    {HOST_TASK_EVENT_RECORD, "EVENT_RECORD"},
    {HOST_TASK_EVENT_WAIT, "EVENT_WAIT"},
    {HOST_TASK_MEMCPY_ASYNC, "MEMCPY_ASYNC"},
    {HOST_TASK_PROFILING_ENABLE, "PROFILING_ENABLE"},
    {HOST_TASK_PROFILING_DISABLE, "PROFILING_DISABLE"},
    {HOST_TASK_KERNEL_AIVEC, "KERNEL_AIVEC"},
    {HOST_TASK_FLIP, "FLIP_TASK"},
    {HOST_RUNTIME_MEMCPY_INFO, "memcpy_info"},
    {HOST_RUNTIME_TASK_TRACK, "task_track"},
    {HOST_RUNTIME_EXPAND_STREAM_SPEC, "expand_stream_spec"},
};

static _Thread_local uint32_t thread_id;
static _Thread_local uint64_t last_time;

void reporting_name_acl_types(void)
{
    for (size_t i = 0; i < COUNT_OF(calls); i++) {
        if (calls[i].acl_type)
            MsprofRegTypeInfo(HOST_LEVEL_ACL, calls[i].acl_type, calls[i].acl_name);
    }
}

void reporting_name_runtime_types(void)
{
    if (MsprofReportData(PROFAPI_MODULE_RUNTIME, REPORTER_INIT, NULL, 0) != 0)
        return;
    for (size_t i = 0; i < COUNT_OF(runtime_types); i++)
        MsprofRegTypeInfo(HOST_LEVEL_RUNTIME, runtime_types[i].type, runtime_types[i].name);
    for (size_t i = 0; i < COUNT_OF(calls); i++) {
        if (calls[i].runtime_type)
            MsprofRegTypeInfo(HOST_LEVEL_RUNTIME, calls[i].runtime_type, calls[i].runtime_name);
    }
}

uint64_t reporting_time(uint64_t floor)
{
    uint64_t now = MsprofSysCycleTime();
    uint64_t earliest = MAX_OF(floor, last_time) + 1;

    last_time = MAX_OF(now, earliest);
    return last_time;
}

uint64_t reporting_hash(const char *text)
{
    return MsprofGetHashId(text, strlen(text));
}

struct host_header reporting_header(enum host_level level, uint32_t type)
{
    if (thread_id == 0)
        thread_id = (uint32_t)gettid();
    return (struct host_header){HOST_MAGIC, level, type, thread_id};
}

void reporting_forget_thread(void)
{
    thread_id = 0;
}

void reporting_api(enum host_level level, uint32_t type, uint64_t begin, uint64_t item)
{
    if (begin == 0)
        return;
    struct host_api record = {reporting_header(level, type), .begin = begin,
                              .end = reporting_time(0), .item = item};
    MsprofReportApi(AGING, &record);
}

struct call_trace reporting_call_begins(enum traced_call call)
{
    struct call_trace trace = {.call = call};

    if (calls[call].acl_type && switch_is_on(SWITCH_ACL_API))
        trace.acl_begin = reporting_time(0);
    if (calls[call].runtime_type && switch_is_on(SWITCH_RUNTIME_API))
        trace.runtime_begin = reporting_time(0);
    return trace;
}

void reporting_call_ends(const struct call_trace *trace)
{
    if (switch_is_on(SWITCH_RUNTIME_API))
        reporting_api(HOST_LEVEL_RUNTIME, calls[trace->call].runtime_type, trace->runtime_begin, 0);
    if (switch_is_on(SWITCH_ACL_API))
        reporting_api(HOST_LEVEL_ACL, calls[trace->call].acl_type, trace->acl_begin, 0);
}

void reporting_task(struct host_task_track *record, const char *kernel_name)
{
    record->info.header = reporting_header(HOST_LEVEL_RUNTIME, HOST_RUNTIME_TASK_TRACK);
    record->info.data_length = sizeof(*record) - sizeof(record->info);
    record->kernel_name = kernel_name ? reporting_hash(kernel_name) : 0;
    MsprofReportCompactInfo(AGING, record, sizeof(*record));
}

void reporting_copy(uint64_t time, size_t size, aclrtMemcpyKind kind)
{
    enum {
        PAYLOAD_BYTES = 3 * sizeof(uint64_t)
    };

    if (!switch_is_on(SWITCH_RUNTIME_API))
        return;
    struct host_memcpy_info record = {
        {reporting_header(HOST_LEVEL_RUNTIME, HOST_RUNTIME_MEMCPY_INFO), PAYLOAD_BYTES,
         time ? time : reporting_time(0)},
        .bytes = size,
        .bytes_per_task = size, /* no copy is cut into several tasks here */
        .direction = (uint16_t)kind,
    };
    MsprofReportCompactInfo(AGING, &record, sizeof(record));
}

void reporting_expanded_stream_ids(void)
{
    struct PACKED {
        struct host_info info;
        uint8_t expanded;
        uint8_t reserved[HOST_COMPACT_SIZE - sizeof(struct host_info) - 1];
    } record = {
        {reporting_header(HOST_LEVEL_RUNTIME, HOST_RUNTIME_EXPAND_STREAM_SPEC), sizeof(uint32_t),
         reporting_time(0)},
        .expanded = 1,
    };

    MsprofReportCompactInfo(UNAGING, &record, sizeof(record));
}
