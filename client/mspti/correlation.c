#include "client/mspti/correlation.h"

#include "client/mspti/buffers.h"

#include <pthread.h>
#include <stdlib.h>

enum {
    FIRST_DEPTH = 8
};

/* A thread's external ids of one kind. */
struct stack {
    struct stack *next;
    msptiExternalCorrelationKind kind;
    size_t depth;
    size_t capacity;
    uint64_t *ids;
};

PER_THREAD struct correlation correlation_current;
static _Atomic uint64_t last_id;
static PER_THREAD struct stack *stacks;
static pthread_key_t exit_key;
static bool has_exit_key;

static __attribute__((noinline)) void report_external_ids(uint64_t id)
{
    for (const struct stack *stack = stacks; stack; stack = stack->next) {
        if (stack->depth == 0)
            continue;
        msptiActivityExternalCorrelation record = {MSPTI_ACTIVITY_KIND_EXTERNAL_CORRELATION,
                                                   stack->kind, stack->ids[stack->depth - 1], id};
        buffers_put(&record, sizeof(record));
    }
}

uint64_t correlation_take_id(void)
{
    uint64_t id = atomic_fetch_add_explicit(&last_id, 1, memory_order_relaxed) + 1;

    if (UNLIKELY(stacks) && activity_wants(KIND_BIT(EXTERNAL_CORRELATION)))
        report_external_ids(id);
    return id;
}

static void free_stacks(void *unused UNUSED)
{
    for (struct stack *stack; (stack = stacks);) {
        stacks = stack->next;
        free(stack->ids);
        free(stack);
    }
}

static void make_exit_key(void)
{
    has_exit_key = pthread_key_create(&exit_key, free_stacks) == 0;
}

/* Where the stack of this kind is linked, or would be. They are in order of kind. */
static struct stack **place_of(msptiExternalCorrelationKind kind)
{
    struct stack **link = &stacks;

    while (*link && (*link)->kind < kind)
        link = &(*link)->next;
    return link;
}

static struct stack *find_or_add(msptiExternalCorrelationKind kind)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    struct stack **link = place_of(kind);

    if (*link && (*link)->kind == kind)
        return *link;
    struct stack *stack = malloc(sizeof(*stack));
    if (!stack)
        return NULL;
    *stack = (struct stack){.next = *link, .kind = kind};
    pthread_once(&once, make_exit_key);
    if (has_exit_key)
        pthread_setspecific(exit_key, stack);
    return *link = stack;
}

msptiResult msptiActivityPushExternalCorrelationId(msptiExternalCorrelationKind kind, uint64_t id)
{
    struct stack *stack = find_or_add(kind);

    if (!stack)
        return MSPTI_ERROR_INNER;
    if (stack->depth == stack->capacity) {
        size_t capacity = MAX_OF(stack->capacity * 2, FIRST_DEPTH);
        uint64_t *grown = reallocarray(stack->ids, capacity, sizeof(*grown));

        if (!grown)
            return MSPTI_ERROR_INNER;
        stack->ids = grown;
        stack->capacity = capacity;
    }
    stack->ids[stack->depth++] = id;
    return MSPTI_SUCCESS;
}

msptiResult msptiActivityPopExternalCorrelationId(msptiExternalCorrelationKind kind,
                                                  uint64_t *lastId)
{
    struct stack *stack = *place_of(kind);

    if (!lastId)
        return MSPTI_ERROR_INVALID_PARAMETER;
    if (!stack || stack->kind != kind || stack->depth == 0)
        return MSPTI_ERROR_QUEUE_EMPTY;
    *lastId = stack->ids[--stack->depth];
    return MSPTI_SUCCESS;
}
