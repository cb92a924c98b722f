/* The host records of graphs, collectives and newer runtimes. Unused bytes at the end are left off.
 */
#pragma once

#include "common/ascend/host_records.h"

enum {
    HOST_FUSED_PER_RECORD = 8,
    HOST_STREAMS_PER_RECORD = 56,
};

struct PACKED host_task_track_v2 {
    struct host_info info;
    uint16_t device;
    uint16_t reserved;
    uint32_t stream;
    uint32_t task;
    uint32_t task_type;
    uint64_t kernel_name;
};

struct PACKED host_node_attr_info {
    struct host_info info;
    uint64_t name;
    uint32_t kind;
    uint64_t attributes;
};

struct PACKED host_hccl_op_info {
    struct host_info info;
    uint8_t relay : 1;
    uint8_t retry : 1;
    uint8_t : 6;
    uint8_t data_type;
    uint64_t algorithm;
    uint64_t count;
    uint64_t group;
};

struct PACKED host_hccl_info {
    struct host_info info;
    uint64_t name;
    uint64_t tag;
    uint64_t group;
    uint32_t local_rank;
    uint32_t remote_rank;
    uint32_t rank_size;
    uint32_t workflow_mode;
    uint32_t plane;
    uint32_t context;
    uint64_t notify;
    uint32_t stage;
    uint32_t role;
    double estimated_us;
    uint64_t source;
    uint64_t destination;
    uint64_t bytes;
    uint32_t reduction;
    uint32_t data_type;
    uint32_t link;
    uint32_t transport;
    uint32_t rdma_type;
};

struct PACKED host_graph_id_map {
    struct host_info info;
    uint64_t name;
    uint32_t graph;
    uint32_t model;
};

struct PACKED host_fusion_op_info {
    struct host_info info;
    uint64_t name;
    uint32_t count;
    uint64_t bytes[5]; /* input, output, weight, workspace, total */
    uint64_t originals[HOST_FUSED_PER_RECORD];
};

struct PACKED host_logic_stream_info {
    struct host_info info;
    uint32_t logical;
    uint32_t count;
    uint32_t physical[HOST_STREAMS_PER_RECORD];
};

struct PACKED host_capture_stream_info {
    struct host_info info;
    uint16_t status;
    uint16_t model_stream;
    uint16_t original_stream;
    uint16_t model;
    uint16_t device;
};

struct PACKED host_capture_op_info {
    struct host_info info;
    uint32_t model;
    uint32_t device;
    uint32_t stream;
    uint32_t task;
    uint32_t task_type;
    uint32_t block_dim;
    uint64_t name;
    uint64_t op_type;
    uint64_t attributes;
    uint64_t reserved;
    uint32_t flags;
    uint32_t count;
    struct host_tensor tensors[];
};

_Static_assert(sizeof(struct host_hccl_info) == 140, "hccl_info");
_Static_assert(sizeof(struct host_logic_stream_info) == HOST_ADDITIONAL_SIZE, "logic_stream_info");
_Static_assert(sizeof(struct host_capture_op_info) == 88, "capture_op_info");
