/* The host records of the stand-in components. Only reporting_time may be called under the lock. */
#pragma once

#include "common/ascend/host_records.h"
#include "hal/sim/runtime/runtime.h"
#include "hal/sim/runtime/switches.h"

/* Aging records are those that a collector may delete when space runs out. */
enum aging {
    UNAGING = 0,
    AGING = 1
};

/* Types that their components choose and name. */
enum {
    NODE_INFER_SHAPE = HOST_NODE_GRAPH_API_BASE + 1,
    NODE_TILING = HOST_NODE_GRAPH_API_BASE + 3,
    ACL_HCCL_ALL_REDUCE = 0x70001,
    HCCL_TASK_INFO = 0,
};

void reporting_name_runtime_types(void);
void reporting_name_graph_types(void);
void reporting_name_hccl_types(void);

/*
 * A host time later than `floor` and than all that this thread got before. Readers nest records by
 * time alone, and lose those that tie with the start of their call.
 */
uint64_t reporting_time(uint64_t floor);
uint64_t reporting_hash(const char *text);
struct host_header reporting_header(enum host_level level, uint32_t type);
void reporting_forget_thread(void);
/* Real components leave the data length 0 too. */
struct host_info reporting_info(enum host_level level, uint32_t type, uint64_t time);
/* These pad a record with zeros to the size of its class. */
void reporting_compact(const void *record, size_t size, enum aging aging);
void reporting_additional(const void *record, size_t size, enum aging aging);
/* The time now if the switch is on, else 0. */
uint64_t reporting_time_if(enum record_switch which);

/* Reports a call that ends now, unless `begin` is 0. */
void reporting_api(enum host_level level, uint32_t type, uint64_t begin, uint64_t item,
                   enum aging aging);

/* `record` has its payload and time. `kernel_name` may be NULL. */
void reporting_task(struct host_task_track *record, const char *kernel_name, enum aging aging);
/* `time` is that of the copy's task, by which readers join the two, or 0 if it has none. */
void reporting_copy(uint64_t time, size_t size, aclrtMemcpyKind kind);
void reporting_expanded_stream_ids(void);
