#include "hal/sim/runtime/reporting.h"

#include "common/ascend/enums.h"
#include "hal/sim/runtime/traced_calls.h"

#include <string.h>
#include <unistd.h>

enum {
    REPORTER_INIT = 1,
};

struct type_name {
    enum host_level level;
    uint32_t type;
    const char *name;
};

static const struct type_name runtime_types[] = {
    {HOST_LEVEL_RUNTIME, HOST_RUNTIME_MEMCPY_INFO, "memcpy_info"},
    {HOST_LEVEL_RUNTIME, HOST_RUNTIME_TASK_TRACK, "task_track"},
    {HOST_LEVEL_RUNTIME, HOST_RUNTIME_EXPAND_STREAM_SPEC, "expand_stream_spec"},
};

/* No component names the other types of these levels: the vendor's collector knows them. */
static const struct type_name graph_types[] = {
    {HOST_LEVEL_MODEL, HOST_MODEL_EXECUTE, "ModelExecute"},
    {HOST_LEVEL_MODEL, HOST_MODEL_LOAD, "ModelLoad"},
    {HOST_LEVEL_NODE, NODE_INFER_SHAPE, "InferShape"},
    {HOST_LEVEL_NODE, NODE_TILING, "Tiling"},
    {HOST_LEVEL_NODE, HOST_NODE_STEP_INFO, "step_info"},
};

static const struct type_name hccl_types[] = {
    {HOST_LEVEL_ACL, ACL_HCCL_ALL_REDUCE, "HcclAllReduce"},
    {HOST_LEVEL_NODE, HOST_NODE_HCCL_OP_INFO, "hccl_op_info"},
    {HOST_LEVEL_HCCL, HCCL_TASK_INFO, "hccl_info"},
};

static _Thread_local uint32_t thread_id;
static _Thread_local uint64_t last_time;

static void name_types(const struct type_name *types, size_t count)
{
    for (size_t i = 0; i < count; i++)
        MsprofRegTypeInfo(types[i].level, types[i].type, types[i].name);
}

void reporting_name_graph_types(void)
{
    name_types(graph_types, COUNT_OF(graph_types));
}

void reporting_name_hccl_types(void)
{
    name_types(hccl_types, COUNT_OF(hccl_types));
}

void reporting_name_runtime_types(void)
{
    if (MsprofReportData(PROFAPI_MODULE_RUNTIME, REPORTER_INIT, NULL, 0) != 0)
        return;
    name_types(runtime_types, COUNT_OF(runtime_types));
    for (uint32_t type = 0; type < HOST_RUNTIME_MEMCPY_INFO; type++) {
        const char *name = ascend_enum_name(ASCEND_RUNTIME_TASK_TYPE, type);

        if (name)
            MsprofRegTypeInfo(HOST_LEVEL_RUNTIME, type, name);
    }
    traced_calls_name_runtime_types();
}

uint64_t reporting_time(uint64_t floor)
{
    uint64_t now = MsprofSysCycleTime();
    uint64_t earliest = MAX_OF(floor, last_time) + 1;

    last_time = MAX_OF(now, earliest);
    return last_time;
}

uint64_t reporting_time_if(enum record_switch which)
{
    return switch_is_on(which) ? reporting_time(0) : 0;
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

struct host_info reporting_info(enum host_level level, uint32_t type, uint64_t time)
{
    return (struct host_info){reporting_header(level, type), 0, time};
}

void reporting_compact(const void *record, size_t size, enum aging aging)
{
    unsigned char padded[HOST_COMPACT_SIZE] = {0};

    MsprofReportCompactInfo(aging, memcpy(padded, record, size), sizeof(padded));
}

void reporting_additional(const void *record, size_t size, enum aging aging)
{
    unsigned char padded[HOST_ADDITIONAL_SIZE] = {0};

    MsprofReportAdditionalInfo(aging, memcpy(padded, record, size), sizeof(padded));
}

void reporting_forget_thread(void)
{
    thread_id = 0;
}

void reporting_api(enum host_level level, uint32_t type, uint64_t begin, uint64_t item,
                   enum aging aging)
{
    if (begin == 0)
        return;
    struct host_api record = {reporting_header(level, type), .begin = begin,
                              .end = reporting_time(0), .item = item};
    MsprofReportApi(aging, &record);
}

void reporting_task(struct host_task_track *record, const char *kernel_name, enum aging aging)
{
    record->info.header = reporting_header(HOST_LEVEL_RUNTIME, HOST_RUNTIME_TASK_TRACK);
    record->info.data_length = sizeof(*record) - sizeof(record->info);
    record->kernel_name = kernel_name ? reporting_hash(kernel_name) : 0;
    MsprofReportCompactInfo(aging, record, sizeof(*record));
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
    } record = {
        {reporting_header(HOST_LEVEL_RUNTIME, HOST_RUNTIME_EXPAND_STREAM_SPEC), sizeof(uint32_t),
         reporting_time(0)},
        .expanded = 1,
    };

    reporting_compact(&record, sizeof(record), UNAGING);
}
