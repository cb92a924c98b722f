#include "hal/sim/runtime/switches.h"

#include "hal/sim/driver/port.h"
#include "hal/sim/runtime/reporting.h"
#include "hal/sim/runtime/stream.h"
#include "hal/sim/runtime/traced_calls.h"

#include <stdatomic.h>

/* The bits that the runtime passes on to a device with a task. */
#define DEVICE_BITS                                                                                \
    (PROFAPI_AI_CORE_METRICS | PROFAPI_VECTOR_CORE_METRICS | PROFAPI_TS_TIMELINE |                 \
     PROFAPI_TASK_TIME_L0)

static const struct {
    enum profapi_module module;
    uint64_t bits; /* any of them */
    bool needs_a_device;
    void (*register_names)(void);
} rules[SWITCH_COUNT] = {
    [SWITCH_ACL_API] = {PROFAPI_MODULE_ACL, PROFAPI_ACL_API, false, traced_calls_name_acl_types},
    [SWITCH_RUNTIME_API] = {PROFAPI_MODULE_RUNTIME, PROFAPI_RUNTIME_API, false,
                            reporting_name_runtime_types},
    [SWITCH_TASK_TRACK] = {PROFAPI_MODULE_RUNTIME, PROFAPI_RUNTIME_TRACE, true,
                           reporting_name_runtime_types},
    [SWITCH_CACHE] = {PROFAPI_MODULE_RUNTIME, PROFAPI_L2_CACHE, true, NULL},
    [SWITCH_AI_CPU] = {PROFAPI_MODULE_RUNTIME, PROFAPI_AI_CPU, true, NULL},
    [SWITCH_KERNEL_STAMPS] = {PROFAPI_MODULE_RUNTIME, PROFAPI_KERNEL_STAMPS, true, NULL},
    [SWITCH_NODE_LAUNCH] = {PROFAPI_MODULE_GE, PROFAPI_TASK_TIME_L0, false,
                            reporting_name_graph_types},
    [SWITCH_NODE_INFO] = {PROFAPI_MODULE_GE, PROFAPI_TASK_TIME_L1, false, NULL},
    [SWITCH_NODE_ATTRIBUTES] = {PROFAPI_MODULE_GE, PROFAPI_TASK_TIME_L2 | PROFAPI_OP_ATTRIBUTES,
                                false, NULL},
    [SWITCH_NODE_MEMORY] = {PROFAPI_MODULE_GE, PROFAPI_TASK_MEMORY, false, NULL},
    [SWITCH_GRAPH_API] = {PROFAPI_MODULE_GE, PROFAPI_GE_API_L0 | PROFAPI_GE_API_L1, false,
                          reporting_name_graph_types},
    [SWITCH_GRAPH_API_DETAIL] = {PROFAPI_MODULE_GE, PROFAPI_GE_API_L1, false,
                                 reporting_name_graph_types},
    [SWITCH_HCCL_API] = {PROFAPI_MODULE_HCCL, PROFAPI_ACL_API, false, reporting_name_hccl_types},
    [SWITCH_HCCL_LAUNCH] = {PROFAPI_MODULE_HCCL, PROFAPI_HCCL | PROFAPI_TASK_TIME_L0, false,
                            reporting_name_hccl_types},
    [SWITCH_HCCL_INFO] = {PROFAPI_MODULE_HCCL, PROFAPI_HCCL | PROFAPI_TASK_TIME_L1, false,
                          reporting_name_hccl_types},
};

/* A switch is one for the process, and stays on until every device it was given is stopped. */
static struct {
    atomic_bool on;
    atomic_uint starts;
    _Atomic uint64_t devices;
} switches[SWITCH_COUNT];

/* Under the runtime's lock. */
static struct {
    uint64_t wanted;
    uint64_t sent;
} device_bits[DRIVER_MAX_DEVICES];

bool switch_is_on(enum record_switch which)
{
    return atomic_load(&switches[which].on);
}

unsigned switch_starts(enum record_switch which)
{
    return atomic_load(&switches[which].starts);
}

static bool names_are_registered(enum record_switch which)
{
    for (unsigned other = 0; other < SWITCH_COUNT; other++) {
        if (rules[other].register_names == rules[which].register_names && switch_is_on(other))
            return true;
    }
    return false;
}

static void start_records(enum record_switch which, uint64_t devices)
{
    if (rules[which].needs_a_device && devices == 0)
        return;
    if (rules[which].register_names && !names_are_registered(which))
        rules[which].register_names();
    atomic_fetch_or(&switches[which].devices, devices);
    if (!atomic_exchange(&switches[which].on, true))
        atomic_fetch_add(&switches[which].starts, 1);
}

static void stop_records(enum record_switch which, uint64_t devices)
{
    if ((atomic_fetch_and(&switches[which].devices, ~devices) & ~devices) == 0)
        atomic_store(&switches[which].on, false);
}

/* Changes what is wanted of a device and, if it is open, tells it with a task. */
static void update_device(struct device *device, uint64_t add, uint64_t remove)
{
    pthread_mutex_lock(&runtime.lock);
    uint64_t sent = device_bits[device->id].sent;
    uint64_t wanted = (device_bits[device->id].wanted | add) & ~remove;
    aclrtStream control = device->control_stream;
    bool tell = device->uses > 0 && wanted != sent;

    device_bits[device->id].wanted = wanted;
    if (tell)
        device_bits[device->id].sent = wanted;
    pthread_mutex_unlock(&runtime.lock);
    if (!tell)
        return;

    /* On a vanished device these fail, and the application hears of that from its own calls. */
    enum host_task_type type =
        wanted & ~sent ? HOST_TASK_PROFILING_ENABLE : HOST_TASK_PROFILING_DISABLE;
    if (stream_submit(device, control, task_new(type, 0), NULL) == ACL_SUCCESS)
        (void)stream_synchronize(device, control);
}

void switches_device_opened(struct device *device)
{
    update_device(device, 0, 0);
}

void switches_device_closing(struct device *device)
{
    update_device(device, 0, DEVICE_BITS);
}

static void update_devices(const struct profapi_command *command, uint64_t add, uint64_t remove)
{
    for (uint32_t i = 0; i < command->device_count; i++)
        update_device(&runtime.devices[command->devices[i]], add, remove);
}

static bool read_device_set(const struct profapi_command *command, uint64_t *devices)
{
    *devices = 0;
    if (command->device_count > DRIVER_MAX_DEVICES)
        return false;
    for (uint32_t i = 0; i < command->device_count; i++) {
        if (command->devices[i] >= simdrv_device_count())
            return false;
        *devices |= UINT64_C(1) << command->devices[i];
    }
    return true;
}

int32_t switches_obey(enum profapi_module module, const void *data, uint32_t length)
{
    const struct profapi_command *command = data;
    bool is_runtime = module == PROFAPI_MODULE_RUNTIME;
    uint64_t devices;

    if (!command || length != sizeof(*command) || !read_device_set(command, &devices))
        return is_runtime ? ACL_ERROR_RT_PARAM_INVALID : ACL_ERROR_INVALID_PARAM;
    if (command->action != PROFAPI_START && command->action != PROFAPI_STOP)
        return ACL_SUCCESS;

    bool starting = command->action == PROFAPI_START;
    if (is_runtime && !starting)
        update_devices(command, 0, command->switches & DEVICE_BITS);
    for (unsigned which = 0; which < SWITCH_COUNT; which++) {
        if (rules[which].module == module && (command->switches & rules[which].bits))
            (starting ? start_records : stop_records)(which, devices);
    }
    if (is_runtime && starting) {
        update_devices(command, command->switches & DEVICE_BITS, 0);
        if (sim_chip_facts(runtime.chip)->family == CHIP_FAMILY_STARS)
            reporting_expanded_stream_ids();
    }
    return ACL_SUCCESS;
}

#define DEFINE_HANDLER(name, module)                                                               \
    static int32_t name(uint32_t kind, void *data, uint32_t length)                                \
    {                                                                                              \
        return kind == PROFAPI_KIND_SWITCH ? switches_obey(module, data, length) : ACL_SUCCESS;    \
    }

DEFINE_HANDLER(runtime_handler, PROFAPI_MODULE_RUNTIME)
DEFINE_HANDLER(acl_handler, PROFAPI_MODULE_ACL)
DEFINE_HANDLER(operator_handler, PROFAPI_MODULE_GE)
DEFINE_HANDLER(hccl_handler, PROFAPI_MODULE_HCCL)

void switches_register(enum profapi_module module)
{
    static const profapi_handler handlers[] = {
        [PROFAPI_MODULE_RUNTIME] = runtime_handler,
        [PROFAPI_MODULE_ACL] = acl_handler,
        [PROFAPI_MODULE_GE] = operator_handler,
        [PROFAPI_MODULE_HCCL] = hccl_handler,
    };
    static atomic_bool registered[COUNT_OF(handlers)];

    if (!atomic_exchange(&registered[module], true))
        (void)MsprofRegisterCallback(module, handlers[module]);
}
