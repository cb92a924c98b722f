/*
 * For each line of input, makes one kind of call many times and prints the calling thread's CPU
 * time for one. Where libmspti is preloaded, it records the kinds whose numbers follow the call.
 */
#include "common/clock.h"
#include "common/macros.h"
#include "docs/examples/example.h"

#include <mspti/mspti.h>
#include <mstx/ms_tools_ext.h>

#include <dlfcn.h>
#include <malloc.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MSPTI(name) ((__typeof__(name) *)dlsym(RTLD_DEFAULT, #name))

/* A burst fits a stream, so no launch waits for the device. A turn fills a buffer or more. */
enum {
    BURST = 1000,
    BURSTS_IN_TURN = 6,
    CALLS_IN_TURN = BURST * BURSTS_IN_TURN,
    BUFFER_SIZE = 256 << 10,
};

static struct sim_operator op = {.name = "Idle", .type = "Idle", .blocks = 1};
static aclrtStream stream;
static size_t calls_made;
static size_t records;

/* Buffers are used again, or the holes that they leave in the heap would slow the runtime. */
static pthread_mutex_t pool_lock = PTHREAD_MUTEX_INITIALIZER;
static uint8_t *pool[64];
static size_t pooled;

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
    pthread_mutex_lock(&pool_lock);
    *buffer = pooled > 0 ? pool[--pooled] : malloc(BUFFER_SIZE);
    pthread_mutex_unlock(&pool_lock);
    *size = BUFFER_SIZE;
    *most_records = 0;
}

static void count_buffer(uint8_t *buffer, size_t size UNUSED, size_t used)
{
    __typeof__(msptiActivityGetNextRecord) *next = MSPTI(msptiActivityGetNextRecord);

    for (msptiActivity *record = NULL; next(buffer, used, &record) == MSPTI_SUCCESS;)
        records++;
    pthread_mutex_lock(&pool_lock);
    if (pooled < COUNT_OF(pool))
        pool[pooled++] = buffer;
    else
        free(buffer);
    pthread_mutex_unlock(&pool_lock);
}

static void record_kinds(char **kinds)
{
    msptiSubscriberHandle subscriber;

    CHECK(MSPTI(msptiSubscribe)(&subscriber, NULL, NULL));
    CHECK(MSPTI(msptiActivityRegisterCallbacks)(give_buffer, count_buffer));
    for (; *kinds; kinds++)
        CHECK(MSPTI(msptiActivityEnable)(atoi(*kinds)));
}

static void take_turn(void (*call)(void))
{
    int64_t spent = 0;

    for (int burst = 0; burst < BURSTS_IN_TURN; burst++) {
        int64_t began = clock_read(CLOCK_THREAD_CPUTIME_ID);

        for (int i = 0; i < BURST; i++)
            call();
        spent += clock_read(CLOCK_THREAD_CPUTIME_ID) - began;
        if (call == launch)
            CHECK(aclrtSynchronizeStream(stream));
    }
    calls_made += CALLS_IN_TURN;
    printf("%.1f\n", (double)spent / CALLS_IN_TURN);
    fflush(stdout);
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
        while (strcmp(words[1], calls[i].name) == 0 && getchar() != EOF)
            take_turn(calls[i].call);
    }
    if (has_mspti)
        CHECK(MSPTI(msptiActivityFlushAll)(0));
    printf("records %.2f\n", (double)records / (double)calls_made);
    return 0;
}
