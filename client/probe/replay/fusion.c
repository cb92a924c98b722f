#include "client/probe/replay/fusion.h"

#include "client/probe/replay/hook.h"
#include "common/text.h"

#include <stdio.h>

/* The name of a server is its operator's and this; the kernel's begins with the operator's too. */
#define SERVER_SUFFIX "Mc2AicpuKernel"
#define LCCL_SECTION "Attr_Section_Lcal"

enum {
    PARAMETER_WORDS = 16
};

/* What the parameters point to belongs to the operator, which is not done before its kernel is. */
static _Thread_local struct {
    char served[NAME_MAX]; /* the operator; empty unless a server waits */
    char name[NAME_MAX];
    struct launch launch;
    uint64_t parameters[PARAMETER_WORDS];
} server;

static void *_Atomic communicators[HAL_MAX_DEVICES];

const char *fusion_keep_name(const char *name)
{
    return name && text_ends_with(name, SERVER_SUFFIX) &&
                   text_copy(server.name, sizeof(server.name), name)
               ? server.name
               : name;
}

void fusion_note_cpu_launch(const struct launch *launch, const char *name)
{
    if (!name || !text_ends_with(name, SERVER_SUFFIX) ||
        launch->parameters_size > sizeof(server.parameters))
        return;
    snprintf(server.served, sizeof(server.served), "%.*s",
             (int)(strlen(name) - strlen(SERVER_SUFFIX)), name);
    server.launch = *launch;
    server.launch.parameters =
        memcpy(server.parameters, launch->parameters, launch->parameters_size);
}

enum ticket_fusion fusion_classify(const struct kernel *kernel, const struct launch **found)
{
    size_t length = strlen(server.served);
    bool served = length > 0 && text_starts_with(kernel->name, server.served) &&
                  (kernel->name[length] == '\0' || kernel->name[length] == '_');

    *found = served ? &server.launch : NULL;
    if (served)
        server.served[0] = '\0';
    return *found                                             ? TICKET_MC2
           : object_has_section(kernel->object, LCCL_SECTION) ? TICKET_LCCL
                                                              : TICKET_ALONE;
}

/* The barrier only keeps a late rank out of the others' times, so it may be missing. */
int32_t fusion_launch_server(const struct launch *again, const struct launch *kernel)
{
    const struct device *device = device_current();
    void *communicator = device ? communicators[device->index] : NULL;

    if (communicator &&
        RUNTIME_CALL(HcclBarrier, (void *, void *), communicator, kernel->stream) == 0)
        runtime_await(kernel->stream);
    return again->call(again->parameters);
}

static void keep_communicator(void *communicator)
{
    const struct device *device = device_current();

    if (device)
        communicators[device->index] = communicator;
}

static void forget_communicator(void *communicator)
{
    for (size_t i = 0; i < COUNT_OF(communicators); i++)
        atomic_compare_exchange_strong(&communicators[i], &(void *){communicator}, NULL);
}

/* clang-format off */
HOOK_AFTER(HcclCommInitRootInfo, (uint32_t ranks, const void *root, uint32_t rank, void **made),
           (ranks, root, rank, made), keep_communicator(*made))
HOOK_AFTER(HcclCommInitRootInfoConfig,
           (uint32_t ranks, const void *root, uint32_t rank, const void *config, void **made),
           (ranks, root, rank, config, made), keep_communicator(*made))
HOOK_AFTER(HcclCommInitClusterInfo, (const char *cluster, uint32_t rank, void **made),
           (cluster, rank, made), keep_communicator(*made))
HOOK_AFTER(HcclCommInitClusterInfoConfig,
           (const char *cluster, uint32_t rank, void *config, void **made),
           (cluster, rank, config, made), keep_communicator(*made))
HOOK_AFTER(HcclCommDestroy, (void *communicator), (communicator), forget_communicator(communicator))
/* clang-format on */
