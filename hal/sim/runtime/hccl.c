/*
 * All-reduce over a full mesh. Each rank stages its values and says so, sums what all have staged
 * in the order of the ranks, and waits until the others have done the same.
 */
#include "hal/sim/runtime/hccl.h"

#include "common/ascend/enums.h"
#include "common/ascend/graph_records.h"
#include "hal/sim/driver/port.h"
#include "hal/sim/runtime/memory.h"
#include "hal/sim/runtime/reporting.h"
#include "hal/sim/runtime/stream.h"
#include "hccl/hccl.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define OPERATOR_NAME "hcom_allReduce_"
#define STAGING_BYTES (4 * MIB)
#define UNSET UINT32_MAX

enum {
    /* HCCS links the devices of one board. Boards reach each other by RoCE. */
    DEVICES_PER_BOARD = 8
};

enum notify {
    NOTIFY_STAGED,
    NOTIFY_SUMMED,
    NOTIFY_COUNT
};

struct rank {
    struct object object;
    struct group *group;
    uint32_t index;
    struct device *device;
    void *staging;
    struct mark *notifies[NOTIFY_COUNT];
    uint64_t rounds;
};

struct group {
    char name[sizeof("group_4294967295")];
    uint32_t size;
    uint32_t live;
    struct rank ranks[];
};

struct call {
    struct rank *rank;
    aclrtStream stream;
    bool is_reported;
    aclError error; /* the first; nothing is queued after it */
};

/* Under the lock. */
static void free_group(struct group *group)
{
    for (struct rank *rank = group->ranks; rank < group->ranks + group->size; rank++) {
        if (rank->group)
            runtime_remove_object(&rank->object);
        for (enum notify notify = 0; notify < NOTIFY_COUNT; notify++)
            mark_release(rank->notifies[notify]);
        free(rank->staging);
    }
    free(group);
}

static bool set_up_rank(struct group *group, uint32_t index, struct device *device)
{
    struct rank *rank = &group->ranks[index];

    *rank = (struct rank){{OBJECT_COMMUNICATOR, runtime_new_handle()},
                          group,
                          index,
                          device,
                          .staging = malloc(STAGING_BYTES)};
    for (enum notify notify = 0; notify < NOTIFY_COUNT; notify++) {
        rank->notifies[notify] = malloc(sizeof(struct mark));
        if (!rank->notifies[notify])
            return false;
        *rank->notifies[notify] = (struct mark){.shares = 1, .device = device};
    }
    return rank->staging && runtime_add_object(&rank->object);
}

static bool are_distinct_devices(const int32_t *devices, uint32_t count)
{
    uint64_t seen = 0;

    for (uint32_t i = 0; i < count; i++) {
        if ((uint32_t)devices[i] >= runtime.visible_count || seen & UINT64_C(1) << devices[i])
            return false;
        seen |= UINT64_C(1) << devices[i];
    }
    return count > 0;
}

HcclResult HcclCommInitAll(uint32_t count, int32_t *devices, HcclComm *communicators)
{
    static atomic_uint last_group;

    if (!devices || !communicators)
        return HCCL_E_PTR;
    if (runtime_enter() != ACL_SUCCESS)
        return HCCL_E_RUNTIME;
    if (!are_distinct_devices(devices, count))
        return HCCL_E_PARA;
    switches_register(PROFAPI_MODULE_HCCL);

    struct group *group = calloc(1, sizeof(*group) + count * sizeof(struct rank));
    if (!group)
        return HCCL_E_MEMORY;
    snprintf(group->name, sizeof(group->name), "group_%u", atomic_fetch_add(&last_group, 1));
    group->size = group->live = count;

    RUNTIME_LOCKED();
    for (uint32_t i = 0; i < count; i++) {
        if (!set_up_rank(group, i, &runtime.devices[runtime.visible[devices[i]]])) {
            free_group(group);
            return HCCL_E_MEMORY;
        }
        communicators[i] = group->ranks[i].object.handle;
    }
    return HCCL_SUCCESS;
}

HcclResult HcclCommDestroy(HcclComm communicator)
{
    if (runtime_enter() != ACL_SUCCESS)
        return HCCL_E_RUNTIME;

    RUNTIME_LOCKED();
    struct rank *rank = runtime_find_object(OBJECT_COMMUNICATOR, communicator);
    if (!rank)
        return HCCL_E_PTR;
    runtime_remove_object(&rank->object);
    stream_drain_all(rank->device);
    if (--rank->group->live == 0)
        free_group(rank->group);
    return HCCL_SUCCESS;
}

static enum copy_route route_between(const struct rank *a, const struct rank *b)
{
    if (a == b)
        return ROUTE_IN_DEVICE;
    return simdrv_physical_id(a->device->id) / DEVICES_PER_BOARD ==
                   simdrv_physical_id(b->device->id) / DEVICES_PER_BOARD
               ? ROUTE_HCCS
               : ROUTE_ROCE;
}

static struct host_hccl_info describe(const struct rank *rank, const struct rank *peer,
                                      const struct task *task)
{
    enum copy_route route = route_between(rank, peer);
    const struct copy *copy = &task->copy;
    uint64_t group = reporting_hash(rank->group->name);

    return (struct host_hccl_info){
        reporting_info(HOST_LEVEL_HCCL, HCCL_TASK_INFO, reporting_time(0)),
        .tag = group,
        .group = group,
        .local_rank = rank->index,
        .remote_rank = peer == rank ? UNSET : peer->index,
        .rank_size = rank->group->size,
        .context = UNSET,
        .notify = task->mark
                      ? peer->index * NOTIFY_COUNT + (task->mark == peer->notifies[NOTIFY_SUMMED])
                      : UINT64_MAX,
        .source = (uintptr_t)copy->from,
        .destination = (uintptr_t)copy->to,
        .bytes = copy->size,
        .reduction = copy->adds ? HCCL_REDUCE_SUM : UNSET,
        .data_type = copy->adds ? HCCL_DATA_TYPE_FP32 : UNSET,
        .link = route == ROUTE_ROCE   ? HCCL_LINK_ROCE
                : route == ROUTE_HCCS ? HCCL_LINK_HCCS
                                      : HCCL_LINK_ON_CHIP,
        .transport = task->mark ? HCCL_TRANSPORT_LOCAL : HCCL_TRANSPORT_SDMA,
        .rdma_type = UNSET,
    };
}

static void submit(struct call *call, const char *name, const struct rank *peer, struct task *task)
{
    uint64_t begin = call->is_reported ? reporting_time(0) : 0;

    if (begin && task && switch_is_on(SWITCH_HCCL_INFO)) {
        struct host_hccl_info info = describe(call->rank, peer, task);

        info.name = reporting_hash(name);
        reporting_additional(&info, sizeof(info), AGING);
    }
    call->error = stream_submit(call->rank->device, call->stream, task, NULL);
    if (begin)
        reporting_api(HOST_LEVEL_HCCL, HOST_HCCL_MASTER, begin, reporting_hash(name), AGING);
}

static void transfer(struct call *call, const struct rank *peer, struct copy copy)
{
    copy.route = route_between(call->rank, peer);
    if (call->error == ACL_SUCCESS)
        submit(call, copy.adds ? "Reduce_Inline" : "Memcpy", peer, task_new_copy(copy));
}

/* A rank records its own notifies and waits for the others'. */
static void use_notify(struct call *call, const struct rank *owner, enum notify notify)
{
    bool waits = owner != call->rank;

    if (call->error != ACL_SUCCESS)
        return;
    struct task *task = task_new(waits ? HOST_TASK_NOTIFY_WAIT : HOST_TASK_NOTIFY_RECORD, 0);
    if (task) {
        RUNTIME_LOCKED();
        task->mark = owner->notifies[notify];
        task->mark->shares++;
        task->awaited = waits ? call->rank->rounds : 0;
    }
    submit(call, waits ? "Notify_Wait" : "Notify_Record", owner, task);
}

static void meet(struct call *call, enum notify notify)
{
    const struct group *group = call->rank->group;

    use_notify(call, call->rank, notify);
    for (const struct rank *peer = group->ranks; peer < group->ranks + group->size; peer++) {
        if (peer != call->rank)
            use_notify(call, peer, notify);
    }
}

static void reduce_round(struct call *call, const char *send, char *receive, size_t size)
{
    const struct group *group = call->rank->group;

    call->rank->rounds++;
    transfer(call, call->rank,
             (struct copy){.to = call->rank->staging, .from = send, .size = size});
    meet(call, NOTIFY_STAGED);
    for (const struct rank *peer = group->ranks; peer < group->ranks + group->size; peer++)
        transfer(call, peer, (struct copy){receive, peer->staging, size, .adds = peer->index > 0});
    meet(call, NOTIFY_SUMMED);
}

static void report_operator(const struct rank *rank, uint64_t count)
{
    uint64_t name = reporting_hash(OPERATOR_NAME);
    uint64_t time = reporting_time(0);
    struct host_node_basic_info basic = {
        reporting_info(HOST_LEVEL_NODE, HOST_NODE_BASIC_INFO, time),
        .name = name,
        .task_type = OP_TASK_COMMUNICATION,
        .op_type = name,
    };
    struct host_hccl_op_info info = {
        reporting_info(HOST_LEVEL_NODE, HOST_NODE_HCCL_OP_INFO, time),
        .data_type = HCCL_DATA_TYPE_FP32,
        .algorithm = reporting_hash("MESH"),
        .count = count,
        .group = reporting_hash(rank->group->name),
    };

    if (switch_is_on(SWITCH_HCCL_INFO))
        reporting_compact(&basic, sizeof(basic), AGING);
    reporting_compact(&info, sizeof(info), AGING);
}

static struct rank *find_rank(HcclComm communicator)
{
    RUNTIME_LOCKED();
    return runtime_find_object(OBJECT_COMMUNICATOR, communicator);
}

const void *hccl_find_group(void *communicator, struct rank_place *place)
{
    const struct rank *rank = runtime_find_object(OBJECT_COMMUNICATOR, communicator);

    if (!rank)
        return NULL;
    *place = (struct rank_place){rank->index, rank->group->size};
    return rank->group;
}

HcclResult HcclGetCommName(HcclComm communicator, char *name)
{
    const struct rank *rank = find_rank(communicator);

    if (!rank || !name)
        return HCCL_E_PTR;
    memcpy(name, rank->group->name, sizeof(rank->group->name));
    return HCCL_SUCCESS;
}

HcclResult HcclGetRankSize(HcclComm communicator, uint32_t *size)
{
    const struct rank *rank = find_rank(communicator);

    if (!rank || !size)
        return HCCL_E_PTR;
    *size = rank->group->size;
    return HCCL_SUCCESS;
}

static bool holds_values(const struct rank *rank, const void *values, uint64_t count)
{
    return count <= SIZE_MAX / sizeof(float) && (uintptr_t)values % sizeof(float) == 0 &&
           address_range_holds(memory_find_allocation(rank->device, values).range, values,
                               count * sizeof(float));
}

/* Asked first, since half a round would leave the rank out of step with the others for good. */
static bool can_queue_on(const struct rank *rank, aclrtStream handle)
{
    RUNTIME_LOCKED();
    const struct stream *stream = stream_find(rank->device, handle);

    return stream && !stream->capture;
}

HcclResult HcclAllReduce(void *send, void *receive, uint64_t count, HcclDataType type,
                         HcclReduceOp operation, HcclComm communicator, aclrtStream stream)
{
    if (runtime_enter() != ACL_SUCCESS)
        return HCCL_E_RUNTIME;
    struct rank *rank = find_rank(communicator);
    if (!rank)
        return HCCL_E_PTR;
    if (type != HCCL_DATA_TYPE_FP32 || operation != HCCL_REDUCE_SUM)
        return HCCL_E_NOT_SUPPORT;
    if (count == 0)
        return HCCL_SUCCESS;
    if (!holds_values(rank, send, count) || !holds_values(rank, receive, count))
        return HCCL_E_PARA;
    if (!can_queue_on(rank, stream))
        return HCCL_E_RUNTIME;

    uint64_t api_begin = reporting_time_if(SWITCH_HCCL_API);
    uint64_t node_begin = reporting_time_if(SWITCH_HCCL_LAUNCH);
    struct call call = {rank, stream, node_begin != 0, ACL_SUCCESS};
    size_t size = count * sizeof(float);

    if (call.is_reported)
        report_operator(rank, count);
    for (size_t done = 0; done < size; done += STAGING_BYTES)
        reduce_round(&call, (char *)send + done, (char *)receive + done,
                     MIN_OF(size - done, STAGING_BYTES));
    if (call.is_reported)
        reporting_api(HOST_LEVEL_NODE, HOST_NODE_LAUNCH, node_begin, reporting_hash(OPERATOR_NAME),
                      AGING);
    reporting_api(HOST_LEVEL_ACL, ACL_HCCL_ALL_REDUCE, api_begin, 0, AGING);
    return call.error ? HCCL_E_RUNTIME : HCCL_SUCCESS;
}
