/*
 * Further steps for the workload, which place markers; see STEPS. A step that has a result prints
 * "<step> -> <number>". A step without =TEXT passes a null pointer.
 */
#include "common/macros.h"
#include "docs/examples/add_kernel.h"
#include "tests/e2e/programs/workload.h"

#include <acl/acl_prof.h>
#include <mstx/ms_tools_ext.h>

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_OPEN = 64,
    MAX_THREADS = 256,
    MAX_TENSORS = 16,
    ROUNDS = 100,
};

static const char *word;
static const char *text;
static unsigned number;

/* What later steps pass. */
static aclrtStream stream;
static mstxDomainHandle_t domain;
static void *stamp;
static uint32_t stamp_range;
static aclprofStepInfo *step_info;
static mstxRangeId open_ranges[MAX_OPEN];
static unsigned open_count;

static void show(long long result)
{
    printf("%.*s -> %lld\n", (int)strcspn(word, "="), word, result);
    fflush(stdout);
}

static void mark(void)
{
    if (domain)
        mstxDomainMarkA(domain, text, stream);
    else
        mstxMarkA(text, stream);
}

static void start_range(void)
{
    mstxRangeId id =
        domain ? mstxDomainRangeStartA(domain, text, stream) : mstxRangeStartA(text, stream);

    open_ranges[open_count++ % MAX_OPEN] = id;
    show((long long)id);
}

static void *end_range(void *unused UNUSED)
{
    mstxRangeId id = open_ranges[--open_count % MAX_OPEN];

    if (domain)
        mstxDomainRangeEnd(domain, id);
    else
        mstxRangeEnd(id);
    return NULL;
}

static void on_threads(unsigned count, void *(*work)(void *))
{
    pthread_t threads[MAX_THREADS];

    count = MIN_OF(count, MAX_THREADS);
    for (uintptr_t i = 0; i < count; i++)
        CHECK(pthread_create(&threads[i], NULL, work, (void *)i));
    for (unsigned i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
}

/* Each round ends the range that some other thread, most often, started last. */
static void *mark_in_rounds(void *index)
{
    static mstxRangeId handed_over;
    void *own = aclprofCreateStamp();
    char message[64];

    for (unsigned round = 0; round < ROUNDS; round++) {
        int length = snprintf(message, sizeof(message), "%u.%u", (unsigned)(uintptr_t)index, round);

        CHECK(aclprofSetStampTraceMessage(own, message, (uint32_t)length));
        CHECK(aclprofPush(own));
        mstxDomainMarkA(mstxDomainCreateA(round % 2 ? "odd" : "even"), message, NULL);
        mstxRangeEnd(
            __atomic_exchange_n(&handed_over, mstxRangeStartA(message, NULL), __ATOMIC_SEQ_CST));
        sched_yield();
        CHECK(aclprofPop());
    }
    mstxRangeEnd(__atomic_exchange_n(&handed_over, 0, __ATOMIC_SEQ_CST));
    aclprofDestroyStamp(own);
    return NULL;
}

static void flood(void)
{
    for (unsigned i = 0; i < number; i++)
        mstxMarkA("flood", NULL);
}

static void show_tool(void)
{
    uint64_t id = 1;

    mstxGetToolId(NULL);
    mstxGetToolId(&id);
    show((long long)id);
}

/* Tensor i has the shape (i + 1, 2), and the last is the output. */
static void launch_with_tensors(void)
{
    static const float zeros[ADD_LENGTH];
    const struct sim_operator add = add_operator();
    struct sim_operator bare = {add.name, add.type, add.kernel, .blocks = add.blocks};
    float *input = example_on_device(zeros, ADD_LENGTH);
    struct add_arguments arguments = {input, input, example_on_device(NULL, ADD_LENGTH)};
    aclprofTensor tensors[MAX_TENSORS];
    aclprofTensorInfo info = {.opNameId = aclprofStr2Id(add.name),
                              .tensorNum = MIN_OF(number, MAX_TENSORS),
                              .stream = workload_stream(),
                              .tensors = tensors};
    aclprofEventAttributes attributes = {.message.tensorInfo = &info};

    for (uint32_t i = 0; i < info.tensorNum; i++)
        tensors[i] = (aclprofTensor){
            i + 1 == info.tensorNum, ACL_FORMAT_ND, ACL_INT32, 2, {i + 1, 2, UINT32_MAX}};
    CHECK(aclprofRangePushEx(&attributes));
    CHECK(sim_launch_operator(&bare, &arguments, sizeof(arguments), info.stream));
    CHECK(aclprofRangePop());
}

static uint32_t text_length(void)
{
    return text ? (uint32_t)strlen(text) : 0;
}

#define STEPS(X)                                                                                   \
    X(on_stream, stream = workload_stream())                                                       \
    X(on_host, stream = NULL)                                                                      \
    X(on_no_such_stream, stream = &stream)                                                         \
    X(tool, show_tool())                                                                           \
    X(domain, domain = mstxDomainCreateA(text))                                                    \
    X(destroy_domain, mstxDomainDestroy(domain))                                                   \
    X(mark, mark())                                                                                \
    X(start, start_range())                                                                        \
    X(end, end_range(NULL))                                                                        \
    X(end_on_thread, on_threads(1, end_range))                                                     \
    X(end_id, mstxRangeEnd(number))                                                                \
    X(rounds_on_threads, on_threads(number, mark_in_rounds))                                       \
    X(flood, flood())                                                                              \
    X(stamp, show((stamp = aclprofCreateStamp()) != NULL))                                         \
    X(null_stamp, stamp = NULL)                                                                    \
    X(destroy_stamp, aclprofDestroyStamp(stamp))                                                   \
    X(message, show(aclprofSetStampTraceMessage(stamp, text, text_length())))                      \
    X(category, show(aclprofSetStampCategory(stamp, number)))                                      \
    X(stamp_mark, show(aclprofMark(stamp)))                                                        \
    X(push, show(aclprofPush(stamp)))                                                              \
    X(pop, show(aclprofPop()))                                                                     \
    X(range, show(aclprofRangeStart(stamp, &stamp_range)))                                         \
    X(range_without_id, show(aclprofRangeStart(stamp, NULL)))                                      \
    X(stop, show(aclprofRangeStop(stamp_range)))                                                   \
    X(mark_ex, show(aclprofMarkEx(text, text_length(), stream)))                                   \
    X(mark_ex_wrong_length, show(aclprofMarkEx(text, text_length() - 1, stream)))                  \
    X(step, aclprofDestroyStepInfo(step_info), step_info = aclprofCreateStepInfo())                \
    X(step_start, show(aclprofGetStepTimestamp(step_info, ACL_STEP_START, stream)))                \
    X(step_end, show(aclprofGetStepTimestamp(step_info, ACL_STEP_END, stream)))                    \
    X(tensors, launch_with_tensors())                                                              \
    X(push_null_attributes, show(aclprofRangePushEx(NULL)))                                        \
    X(pop_attributes, show(aclprofRangePop()))

bool workload_further_step(const char *step)
{
    size_t length = strcspn(step, "=");

    word = step;
    text = word[length] ? word + length + 1 : NULL;
    number = text ? (unsigned)strtoul(text, NULL, 10) : 0;
#define X(name, ...)                                                                               \
    if (length == strlen(#name) && strncmp(word, #name, length) == 0) {                            \
        __VA_ARGS__;                                                                               \
        return true;                                                                               \
    }
    STEPS(X)
#undef X
    return false;
}
