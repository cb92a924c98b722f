/* Sources that were asked for and gave nothing. Each becomes a note with the likely reason. */
#pragma once

#include "common/ascend/host_records.h"

enum host_source {
    HOST_SOURCE_OTHER,
    HOST_SOURCE_ACL,
    HOST_SOURCE_RUNTIME,
    HOST_SOURCE_GRAPH,
    HOST_SOURCE_HCCL,
    HOST_SOURCE_MEMORY,
    HOST_SOURCE_COUNT,
};

static inline enum host_source silence_source_of(struct host_header header)
{
    switch (header.level) {
    case HOST_LEVEL_ACL:
        return HOST_SOURCE_ACL;
    case HOST_LEVEL_RUNTIME:
        return header.type >= HOST_RUNTIME_API_BASE ? HOST_SOURCE_RUNTIME : HOST_SOURCE_OTHER;
    case HOST_LEVEL_HCCL:
        return HOST_SOURCE_HCCL;
    case HOST_LEVEL_NODE:
        if (header.type == HOST_NODE_TASK_MEMORY_INFO || header.type == HOST_NODE_STATIC_OP_MEM)
            return HOST_SOURCE_MEMORY;
        return header.type >= HOST_NODE_GRAPH_API_BASE && header.type != HOST_NODE_STEP_INFO
                   ? HOST_SOURCE_GRAPH
                   : HOST_SOURCE_OTHER;
    default:
        return HOST_SOURCE_OTHER;
    }
}

struct recording;

/* For a recording that has ended. One without a device gets no notes. */
void silence_explain(struct recording *recording);
