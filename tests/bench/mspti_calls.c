/*
 * Makes one kind of call in bursts, and prints the calling thread's CPU time for a call in each
 * burst. Where libmspti is preloaded, it records the kinds whose numbers follow the call's name.
 */
#include "common/clock.h"
#include "common/macros.h"
#include "docs/examples/example.h"

#include <mspti/mspti.h>
#include <mstx/ms_tools_ext.h>

#include <dlfcn.h>
#include <malloc.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MSPTI(name) ((__typeof__(name) *)dlsym(RTLD_DEFAULT, #name))

/* A burst fits a stream, so no launch waits for the device. */
enum {
    BURST = 1000,
    LEAST_BURSTS = 12,
    LEAST_MS = 100,
    BUFFER_SIZE = 256 << 10,
};

static struct sim_operator op = {.name = "Idle", .type = "Idle", .blocks = 1};
static aclrtStream stream;
static size_t records;

static void idle(struct sim_core *core UNUSED, const void *arguments UNUSED)
{
}

static void copy(void)
{
    static char bytes[2][32];

    CHECK(aclrtMemcpy(bytes[0], sizeof(*bytes), bytes[1], sizeof(*bytes), ACL_MEMCPY_HOST_TO_HOST));
}

static void allocate(void)
{
    static void *memory;

    if (memory) {
        CHECK(aclrtFree(memory));
        memory = NULL;
    } else {
        CHECK(aclrtMalloc(&memory, 32, ACL_MEM_MALLOC_HUGE_FIRST));
    }
}

static void launch(void)
{
    CHECK(sim_launch_operator(&op, NULL, 0, stream));
}

static void mark(void)
{
    mstxMarkA("a message of some length", NULL);
}

static void give_buffer(uint8_t **buffer, size_t *size, size_t *most_records)
{
    *buffer = malloc(BUFFER_SIZE);
    *size = BUFFER_SIZE;
    *most_records = 0;
}

static void count_buffer(uint8_t *buffer, size_t size UNUSED, size_t used)
{
    __typeof__(msptiActivityGetNextRecord) *next = MSPTI(msptiActivityGetNextRecord);

    for (msptiActivity *record = NULL; next(buffer, used, &record) == MSPTI_SUCCESS;)
        records++;
    free(buffer);
}

static void record_kinds(char **kinds)
{
    msptiSubscriberHandle subscriber;

    CHECK(MSPTI(msptiSubscribe)(&subscriber, NULL, NULL));
    CHECK(MSPTI(msptiActivityRegisterCallbacks)(give_buffer, count_buffer));
    for (; *kinds; kinds++)
        CHECK(MSPTI(msptiActivityEnable)(atoi(*kinds)));
}

/* Returns the number of calls. */
static size_t time_bursts(void (*call)(void))
{
    int64_t until = clock_monotonic_ns() + LEAST_MS * NS_PER_MS;
    size_t burst = 0;

    for (; burst < LEAST_BURSTS || clock_monotonic_ns() < until; burst++) {
        int64_t began = clock_read(CLOCK_THREAD_CPUTIME_ID);

        for (int i = 0; i < BURST; i++)
            call();
        printf("burst %.1f\n", (double)(clock_read(CLOCK_THREAD_CPUTIME_ID) - began) / BURST);
        if (call == launch)
            CHECK(aclrtSynchronizeStream(stream));
    }
    return burst * BURST;
}

/*
 * With or without msPTI, the software device's thread would fight the caller for the runtime's lock
 * from another core, and the heap would be given back and faulted in again. Both outweigh a call.
 */
static void hold_steady(void)
{
    cpu_set_t one;

    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    CHECK(sched_setaffinity(0, sizeof(one), &one));
    CHECK(sched_setscheduler(0, SCHED_BATCH, &(struct sched_param){0}));
    mallopt(M_MMAP_THRESHOLD, 4 * BUFFER_SIZE);
    mallopt(M_TRIM_THRESHOLD, 256 * BUFFER_SIZE);
}

int main(int count, char **words)
{
    static const struct sim_kernel kernel = {
        .name = "idle", .core_type = SIM_VECTOR_CORE, .run_block = idle};
    static const struct {
        const char *name;
        void (*call)(void);
    } calls[] = {{"copy", copy}, {"allocate", allocate}, {"launch", launch}, {"mark", mark}};
    bool has_mspti = MSPTI(msptiSubscribe) != NULL;
    size_t made = 0;

    if (count < 2)
        return example_usage("copy|allocate|launch|mark [KIND...]");
    hold_steady();
    CHECK(aclInit(NULL));
    CHECK(aclrtSetDevice(0));
    CHECK(aclrtCreateStream(&stream));
    op.kernel = example_load(&kernel);
    if (has_mspti)
        record_kinds(words + 2);
    for (size_t i = 0; i < COUNT_OF(calls); i++) {
        if (strcmp(words[1], calls[i].name) == 0)
            made = time_bursts(calls[i].call);
    }
    if (has_mspti)
        CHECK(MSPTI(msptiActivityFlushAll)(0));
    printf("records %.2f\n", (double)records / (double)made);
    return 0;
}
