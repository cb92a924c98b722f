/* What CANN components report on the host, as it is stored under host/data. */
#pragma once

#include "common/macros.h"

#include <stdint.h>

enum {
    HOST_MAGIC = 0x5a5a,
    HOST_API_SIZE = 40,
    HOST_COMPACT_SIZE = 64,
    HOST_ADDITIONAL_SIZE = 256,
    HOST_TENSORS_PER_RECORD = 5,
    HOST_TENSOR_DIMENSIONS = 8,
    HOST_CONTEXTS_PER_RECORD = 55,
};

enum host_level {
    HOST_LEVEL_AI_CORE = 3000, /* its one type, 0, is a kernel's time stamp */
    HOST_LEVEL_RUNTIME = 5000,
    HOST_LEVEL_HCCL = 5500,
    HOST_LEVEL_AI_CPU = 6000,
    HOST_LEVEL_NODE = 10000,
    HOST_LEVEL_MODEL = 15000,
    HOST_LEVEL_ACL = 20000,
    HOST_LEVEL_TX = 20500,
};

enum host_node_type {
    HOST_NODE_BASIC_INFO = 0,
    HOST_NODE_TENSOR_INFO = 1,
    HOST_NODE_FUSION_OP_INFO = 2,
    HOST_NODE_CONTEXT_ID_INFO = 4,
    HOST_NODE_LAUNCH = 5,
    HOST_NODE_TASK_MEMORY_INFO = 6,
    HOST_NODE_HOST_OP_EXEC = 8,
    HOST_NODE_ATTR_INFO = 9,
    HOST_NODE_HCCL_OP_INFO = 10,
    HOST_NODE_STATIC_OP_MEM = 11,
    HOST_NODE_MC2_COMM_INFO = 12,
    HOST_NODE_GRAPH_API_BASE = 0x10000,
    HOST_NODE_STEP_INFO = 0x10006,
};

enum host_model_type {
    HOST_MODEL_GRAPH_ID_MAP = 0,
    HOST_MODEL_EXECUTE = 1,
    HOST_MODEL_LOAD = 2,
    HOST_MODEL_INPUT_COPY = 3,
    HOST_MODEL_OUTPUT_COPY = 4,
    HOST_MODEL_LOGIC_STREAM_INFO = 7,
    HOST_MODEL_EXEOM = 8,
};

enum host_hccl_type {
    HOST_HCCL_MASTER = 0x10001,
    HOST_HCCL_SLAVE = 0x10002,
};

/* Types below 800 are task types, those from 1000 runtime calls. */
enum host_runtime_type {
    HOST_RUNTIME_MEMCPY_INFO = 801,
    HOST_RUNTIME_TASK_TRACK = 802,
    HOST_RUNTIME_CAPTURE_STREAM_INFO = 803,
    HOST_RUNTIME_EXPAND_STREAM_SPEC = 804,
    HOST_RUNTIME_CAPTURE_OP_INFO = 805,
    HOST_RUNTIME_TASK_TRACK_V2 = 808,
    HOST_RUNTIME_API_BASE = 1000,
};

enum host_task_type {
    HOST_TASK_KERNEL_AICORE = 0,
    HOST_TASK_KERNEL_AICPU = 1,
    HOST_TASK_EVENT_RECORD = 2,
    HOST_TASK_EVENT_WAIT = 3,
    HOST_TASK_MEMCPY_ASYNC = 5,
    HOST_TASK_MAINTENANCE = 6,
    HOST_TASK_MODEL_EXECUTE = 13,
    HOST_TASK_NOTIFY_WAIT = 14,
    HOST_TASK_NOTIFY_RECORD = 15,
    HOST_TASK_PROFILER_TRACE_EX = 26,
    HOST_TASK_CMO = 53,
    HOST_TASK_PROFILING_ENABLE = 64,
    HOST_TASK_PROFILING_DISABLE = 65,
    HOST_TASK_KERNEL_AIVEC = 66,
    HOST_TASK_FLIP = 98,
};

struct PACKED host_header {
    uint16_t magic;
    uint16_t level;
    uint32_t type;
    uint32_t thread;
};

/* An event is the same size: `begin` is its time and `end` is all ones. */
struct PACKED host_api {
    struct host_header header;
    uint32_t request;
    uint64_t begin;
    uint64_t end;
    uint64_t item;
};

/* Leads every compact and additional record. Real runtimes often leave `data_length` wrong. */
struct PACKED host_info {
    struct host_header header;
    uint32_t data_length;
    uint64_t time;
};

struct PACKED host_task_track {
    struct host_info info;
    uint16_t device;
    uint16_t stream;
    uint16_t task;
    uint16_t flips;
    uint64_t task_type;
    uint64_t kernel_name;
    uint16_t blocks; /* this and what follows count only if data_length is 40 */
    uint16_t argument_size;
    uint8_t mix_ratio_and_mode;
    uint8_t reserved[11];
};

struct PACKED host_node_basic_info {
    struct host_info info;
    uint64_t name;
    uint32_t task_type;
    uint64_t op_type;
    uint32_t block_dim;
    uint32_t flags;
    uint8_t reserved[12];
};

struct PACKED host_memcpy_info {
    struct host_info info;
    uint64_t bytes;
    uint64_t bytes_per_task;
    uint16_t direction;
    uint8_t reserved[22];
};

struct PACKED host_tensor {
    uint32_t is_output;
    uint32_t format;
    uint32_t dtype;
    uint32_t shape[HOST_TENSOR_DIMENSIONS];
};

struct PACKED host_tensor_info {
    struct host_info info;
    uint64_t name;
    uint32_t count;
    struct host_tensor tensors[HOST_TENSORS_PER_RECORD];
};

struct PACKED host_context_id_info {
    struct host_info info;
    uint64_t name;
    uint32_t count;
    uint32_t ids[HOST_CONTEXTS_PER_RECORD];
};

_Static_assert(sizeof(struct host_api) == HOST_API_SIZE, "api_event");
_Static_assert(sizeof(struct host_task_track) == HOST_COMPACT_SIZE, "task_track");
_Static_assert(sizeof(struct host_node_basic_info) == HOST_COMPACT_SIZE, "node_basic_info");
_Static_assert(sizeof(struct host_memcpy_info) == HOST_COMPACT_SIZE, "memcpy_info");
_Static_assert(sizeof(struct host_tensor_info) == HOST_ADDITIONAL_SIZE, "tensor_info");
_Static_assert(sizeof(struct host_context_id_info) == HOST_ADDITIONAL_SIZE, "context_id_info");
