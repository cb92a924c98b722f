#include "hal/sim/runtime/fused.h"

#include "common/clock.h"
#include "hal/sim/driver/port.h"
#include "hal/sim/machine/complaint.h"
#include "hal/sim/runtime/device.h"
#include "hal/sim/runtime/hccl.h"
#include "hal/sim/runtime/kernels.h"

#define PATIENCE_NS (20 * NS_PER_S)

/* A rank that has come to an all-reduce; it lies on the stack of its device's thread. */
struct arrival {
    const void *group;
    unsigned rank;
    float *values;
    size_t count;
    bool done;
    bool mismatched;
};

/* By the driver's id: a device runs one kernel at a time. */
static struct arrival *arrivals[DRIVER_MAX_DEVICES];

static void serve(UNUSED struct sim_core *core, UNUSED const void *arguments)
{
}

aclError fused_launch_server(uint32_t blocks, aclrtStream stream)
{
    static const struct sim_kernel server = {"all_reduce_server", SIM_AI_CPU, serve};

    /* A profiler simulates one kernel at a time, so the ranks would wait for each other in vain. */
    if (device_current() && simdrv_state(device_current()->id).logger) {
        sim_complain("the simulator does not run kernels that communicate");
        return ACL_ERROR_RT_FEATURE_NOT_SUPPORT;
    }
    aclError error = kernels_launch(&server, blocks, (struct kernel_arguments){0}, stream);

    RUNTIME_LOCKED();
    if (error == ACL_SUCCESS)
        device_current()->has_server = true;
    return error;
}

/* The last rank to arrive sums for all, in the order of the ranks. */
static void sum_if_complete(const struct arrival *own, unsigned ranks)
{
    struct arrival *by_rank[DRIVER_MAX_DEVICES] = {0};
    bool mismatched = false;

    for (unsigned id = 0; id < DRIVER_MAX_DEVICES; id++) {
        if (arrivals[id] && arrivals[id]->group == own->group && !arrivals[id]->done)
            by_rank[arrivals[id]->rank] = arrivals[id];
    }
    for (unsigned rank = 0; rank < ranks; rank++) {
        if (!by_rank[rank])
            return;
        mismatched |= by_rank[rank]->count != own->count;
    }
    for (size_t i = 0; i < own->count && !mismatched; i++) {
        float sum = 0;

        for (unsigned rank = 0; rank < ranks; rank++)
            sum += by_rank[rank]->values[i];
        for (unsigned rank = 0; rank < ranks; rank++)
            by_rank[rank]->values[i] = sum;
    }
    for (unsigned rank = 0; rank < ranks; rank++) {
        by_rank[rank]->done = true;
        by_rank[rank]->mismatched = mismatched;
    }
    pthread_cond_broadcast(&runtime.progress);
}

const char *fused_all_reduce(void *context, void *communicator, float *values, size_t count,
                             struct rank_place *place)
{
    const struct device *device = context;
    struct timespec deadline = clock_timespec(clock_monotonic_ns() + PATIENCE_NS);

    RUNTIME_LOCKED();
    const void *group = hccl_find_group(communicator, place);
    if (!group)
        return "an all-reduce names no communicator";
    if (!device->has_server)
        return "no server was launched for its all-reduce";

    struct arrival own = {group, place->rank, values, .count = count};
    arrivals[device->id] = &own;
    sum_if_complete(&own, place->ranks);
    while (!own.done && pthread_cond_clockwait(&runtime.progress, &runtime.lock, CLOCK_MONOTONIC,
                                               &deadline) == 0)
        continue;
    arrivals[device->id] = NULL;
    return !own.done        ? "another rank never came to its all-reduce"
           : own.mismatched ? "the ranks of an all-reduce have different counts"
                            : NULL;
}
