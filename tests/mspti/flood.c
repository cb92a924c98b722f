/*
 * Eight threads launch kernels, each on a device of its own or all on one. Every kernel record must
 * come once, and so must its operator's. With --meddle another thread uses msPTI all the while.
 */
#include "common/macros.h"
#include "docs/examples/example.h"

#include <mspti/mspti.h>
#include <mstx/ms_tools_ext.h>

#include <limits.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    THREADS = 8,
    SPARE_IDS = 4096,
    KERNEL_NAME_LENGTH = 1,
};

static unsigned kernels = 1000000;
static unsigned devices = THREADS;
static bool meddles;
static atomic_bool launched;

/* By correlation id: one more than the thread that each record says launched it. */
static struct {
    uint8_t kernel;
    uint8_t operator;
} * seen;
static size_t id_limit;
static size_t repeats;
static size_t strays;
static uint64_t buffers_given;
static uint64_t buffers_taken;
static size_t buffers_out_of_order;
static uint64_t last_end[THREADS];

static void idle(struct sim_core *core UNUSED, const void *arguments UNUSED)
{
}

#define KERNEL(thread)                                                                             \
    {                                                                                              \
        .name = #thread, .core_type = SIM_VECTOR_CORE, .run_block = idle                           \
    }
static const struct sim_kernel kernel_of[THREADS] = {KERNEL(1), KERNEL(2), KERNEL(3), KERNEL(4),
                                                     KERNEL(5), KERNEL(6), KERNEL(7), KERNEL(8)};

/* Each buffer is led by its serial number. */
static void give_buffer(uint8_t **buffer, size_t *size, size_t *most_records)
{
    *size = meddles ? 4096 : 1 << 20;
    *most_records = 0;
    uint64_t *block = malloc(sizeof(*block) + *size);

    *block = buffers_given++;
    *buffer = (uint8_t *)(block + 1);
}

static void note(bool is_kernel, uint64_t id, const char *name)
{
    if (id == 0 || id >= id_limit || strlen(name) != KERNEL_NAME_LENGTH) {
        strays++;
        return;
    }
    uint8_t *thread = is_kernel ? &seen[id].kernel : &seen[id].operator;

    repeats += *thread != 0;
    *thread = (uint8_t)(name[0] - '0');
}

/* A thread has one stream, so its kernels end in order. The clocks' anchors may move a little. */
static void note_kernel(const msptiActivityKernel *kernel)
{
    uint64_t *end = &last_end[(kernel->name[0] - '1') & (THREADS - 1)];

    note(true, kernel->correlationId, kernel->name);
    strays += kernel->end <= kernel->start || kernel->end + 5000000 < *end;
    *end = kernel->end;
}

static void take_buffer(uint8_t *buffer, size_t size UNUSED, size_t used)
{
    uint64_t *block = (uint64_t *)buffer - 1;

    buffers_out_of_order += *block != buffers_taken++;
    for (msptiActivity *record = NULL;
         msptiActivityGetNextRecord(buffer, used, &record) == MSPTI_SUCCESS;) {
        const msptiActivityApi *api = (void *)record;

        if (record->kind == MSPTI_ACTIVITY_KIND_KERNEL)
            note_kernel((void *)record);
        else if (record->kind == MSPTI_ACTIVITY_KIND_API)
            note(false, api->correlationId, api->name);
    }
    free(block);
}

static void mark_call(void *unused UNUSED, msptiCallbackDomain domain UNUSED,
                      msptiCallbackId id UNUSED, const msptiCallbackData *call)
{
    mstxMarkA(call->functionName, NULL);
}

static void *launch(void *argument)
{
    const struct sim_kernel *kernel = argument;
    unsigned thread = (unsigned)(kernel - kernel_of);
    aclrtStream stream;
    void *memory;

    CHECK(aclrtSetDevice((int32_t)(thread % devices)));
    CHECK(aclrtCreateStream(&stream));
    CHECK(msptiActivityPushExternalCorrelationId(MSPTI_EXTERNAL_CORRELATION_KIND_CUSTOM0, thread));
    CHECK(aclrtMalloc(&memory, 1, ACL_MEM_MALLOC_HUGE_FIRST));
    struct sim_operator op = {
        .name = kernel->name, .type = "Idle", .kernel = example_load(kernel), .blocks = 1};
    mstxRangeId range = mstxRangeStartA(kernel->name, stream);

    for (unsigned i = thread; i < kernels; i += THREADS)
        CHECK(sim_launch_operator(&op, NULL, 0, stream));
    mstxRangeEnd(range);
    CHECK(aclrtSynchronizeStream(stream));
    CHECK(aclrtFree(memory));
    CHECK(aclrtDestroyStream(stream));
    CHECK(aclrtResetDevice((int32_t)(thread % devices)));
    return NULL;
}

static void *meddle(void *subscriber)
{
    static const msptiActivityKind others[] = {
        MSPTI_ACTIVITY_KIND_RUNTIME_API, MSPTI_ACTIVITY_KIND_MEMORY,
        MSPTI_ACTIVITY_KIND_COMMUNICATION, MSPTI_ACTIVITY_KIND_EXTERNAL_CORRELATION};

    CHECK(msptiActivityEnable(MSPTI_ACTIVITY_KIND_MARKER));
    CHECK(msptiActivityFlushPeriod(3));
    for (unsigned turn = 0; !launched; turn++) {
        bool on = turn / 4 % 2 == 0;

        CHECK((on ? msptiActivityEnable : msptiActivityDisable)(others[turn % 4]));
        CHECK((on ? msptiActivityEnableMarkerDomain : msptiActivityDisableMarkerDomain)("default"));
        CHECK(msptiEnableDomain(turn % 2, subscriber, MSPTI_CB_DOMAIN_RUNTIME));
        CHECK(msptiActivityFlushAll(0));
        usleep(1000);
    }
    return NULL;
}

static void run_threads(msptiSubscriberHandle subscriber)
{
    pthread_t threads[THREADS];
    pthread_t meddler;
    bool has_meddler = meddles && pthread_create(&meddler, NULL, meddle, subscriber) == 0;

    for (size_t i = 0; i < THREADS; i++)
        CHECK(pthread_create(&threads[i], NULL, launch, (void *)&kernel_of[i]));
    for (size_t i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    launched = true;
    if (has_meddler)
        pthread_join(meddler, NULL);
}

/* Not ru_maxrss, which starts at the size of the process that forked this one. */
static long peak_kib(void)
{
    FILE *status = fopen("/proc/self/status", "re");
    char line[256];
    long peak = LONG_MAX;

    while (status && fgets(line, sizeof(line), status))
        if (strncmp(line, "VmHWM:", strlen("VmHWM:")) == 0)
            peak = strtol(line + strlen("VmHWM:"), NULL, 10);
    if (status)
        fclose(status);
    return peak;
}

static bool judge(void)
{
    size_t joined = 0;
    size_t dropped;

    for (size_t id = 0; id < id_limit; id++) {
        joined += seen[id].kernel && seen[id].kernel == seen[id].operator;
        strays += seen[id].kernel != seen[id].operator;
    }
    CHECK(msptiActivityGetNumDroppedRecords(&dropped));
    printf("joined=%zu repeats=%zu strays=%zu dropped=%zu out_of_order=%zu peak_kib=%ld\n", joined,
           repeats, strays, dropped, buffers_out_of_order, peak_kib());
    return joined == kernels && repeats + strays + dropped + buffers_out_of_order == 0;
}

int main(int count, char **words)
{
    msptiSubscriberHandle subscriber;

    for (int i = 1; i < count; i++) {
        if (strcmp(words[i], "--meddle") == 0)
            meddles = true;
        else if (!example_number(words[i], "--kernels=", &kernels) &&
                 !example_number(words[i], "--devices=", &devices))
            return example_usage("[--kernels=N] [--devices=N] [--meddle]");
    }
    id_limit = kernels + SPARE_IDS;
    seen = calloc(id_limit, sizeof(*seen));
    CHECK(aclInit(NULL));
    CHECK(msptiSubscribe(&subscriber, mark_call, NULL));
    CHECK(msptiActivityRegisterCallbacks(give_buffer, take_buffer));
    CHECK(msptiActivityEnable(MSPTI_ACTIVITY_KIND_KERNEL));
    CHECK(msptiActivityEnable(MSPTI_ACTIVITY_KIND_API));
    run_threads(subscriber);
    CHECK(msptiUnsubscribe(subscriber));
    CHECK(msptiActivityFlushAll(0));
    return judge() ? EXIT_SUCCESS : EXIT_FAILURE;
}
