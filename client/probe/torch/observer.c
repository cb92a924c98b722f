/*
 * A call's start is kept in a context that libtorch hands back at its end. So calls may end in any
 * order or on another thread, as collectives do, and a dropped record never spoils another.
 */
#include "client/probe/torch/observer.h"

#include "client/probe/quick_clock.h"
#include "client/probe/recorder.h"
#include "client/probe/torch/names.h"
#include "client/probe/torch/registry.h"
#include "client/probe/torch/shapes.h"
#include "common/bytes.h"
#include "common/framework_record.h"
#include "common/macros.h"

#include <pthread.h>
#include <stdlib.h>

enum {
    MAX_SPARE_CALLS = 64
};

struct open_call {
    struct torch_context context; /* first: libtorch knows the call by it */
    struct open_call *next_spare;
    unsigned forks; /* before it began */
    struct framework_record record;
    struct torch_shapes shapes;
};

/* Contexts are reused, so that a call allocates nothing once its thread has nested as deeply. */
struct spare_calls {
    struct open_call *first;
    unsigned count;
};

static PER_THREAD struct spare_calls spares;
static PER_THREAD struct quick_clock thread_clock;
static PER_THREAD bool seen_outside_pool;

static struct {
    struct torch_library library;
    struct torch_layout layout;
    bool calibrated;
    unsigned forks;
    pthread_key_t thread_exit;
} observer;

static void free_call(struct open_call *call)
{
    free(call->shapes.bytes);
    free(call);
}

static void free_spares(void *unused UNUSED)
{
    while (spares.first) {
        struct open_call *call = spares.first;

        spares.first = call->next_spare;
        free_call(call);
    }
    /* Full, so that a later destructor that runs operators leaves nothing behind. */
    spares.count = MAX_SPARE_CALLS;
}

static void destroy_call(struct torch_context *context UNUSED)
{
}

static void release_call(struct torch_context *context)
{
    struct open_call *call = (struct open_call *)context;

    if (spares.count >= MAX_SPARE_CALLS) {
        free_call(call);
        return;
    }
    call->next_spare = spares.first;
    spares.first = call;
    spares.count++;
}

static const struct torch_context_methods call_methods = {destroy_call, release_call};

static struct open_call *take_call(void)
{
    struct open_call *call = spares.first;

    if (call) {
        spares.first = call->next_spare;
        spares.count--;
        return call;
    }
    pthread_setspecific(observer.thread_exit, &spares);
    call = calloc(1, sizeof(*call));
    if (call)
        call->context.methods = &call_methods;
    return call;
}

/* A pool thread runs operators in parallel regions only, so other threads need ask just once. */
static bool is_pool_thread(void)
{
    if (LIKELY(seen_outside_pool))
        return false;
    seen_outside_pool =
        !observer.library.in_parallel_region || !observer.library.in_parallel_region();
    return !seen_outside_pool;
}

/* Scopes are often numbered, and would crowd the operators out of the cache. */
static uint64_t name_id(const char *name, enum framework_kind kind)
{
    return kind == FRAMEWORK_SCOPE ? recorder_intern(name, strlen(name)) : torch_name_id(name);
}

static inline struct torch_context *start_call(const struct torch_call *source,
                                               enum framework_kind kind)
{
    if (UNLIKELY(!recorder_ready())) {
        torch_registry_suspend();
        return NULL;
    }

    struct open_call *call = take_call();
    const char *name = observer.library.call_name(source);

    if (!call)
        return NULL;
    call->forks = observer.forks;
    call->record = (struct framework_record){
        .magic = FRAMEWORK_MAGIC,
        .format = FRAMEWORK_FORMAT,
        .kind = kind == FRAMEWORK_FUNCTION && is_pool_thread() ? FRAMEWORK_PARALLEL : kind,
        .thread_id = recorder_thread_id(),
        .name_id = name_id(name ? name : "", kind),
        .sequence = FRAMEWORK_NO_SEQUENCE,
    };
    call->shapes.length = 0;
    if (observer.calibrated && kind != FRAMEWORK_SCOPE) {
        torch_shapes_add_inputs(&call->shapes, &observer.library, &observer.layout, source);
        call->record.input_bytes = (uint16_t)call->shapes.length;
        if (observer.layout.call_sequence)
            call->record.sequence = (int64_t)load_u64(source, observer.layout.call_sequence);
    }
    /* Last here and first at the end, to keep our own work out of the call's time. */
    call->record.start_ns = quick_clock_ns(&thread_clock);
    return &call->context;
}

static void commit_call(struct open_call *call)
{
    struct framework_record *record = &call->record;

    record->output_bytes = (uint16_t)(call->shapes.length - record->input_bytes);
    record->size = framework_record_size((uint32_t)call->shapes.length);

    uint8_t *out = recorder_reserve(RECORD_FRAMEWORK, record->size);

    if (!out)
        return;
    memset(out + record->size - FRAMEWORK_ALIGNMENT, 0, FRAMEWORK_ALIGNMENT);
    memcpy(out, record, sizeof(*record));
    if (call->shapes.length)
        memcpy(out + sizeof(*record), call->shapes.bytes, call->shapes.length);
    recorder_commit(record->size);
}

static void end_call(const struct torch_call *source, struct torch_context *context)
{
    struct open_call *call = (struct open_call *)context;

    /* A call that was open at a fork is the parent's. */
    if (!call || call->forks != observer.forks)
        return;

    uint64_t now = quick_clock_ns(&thread_clock);

    /* On another thread than the start's, the clock may lag a little more. */
    call->record.end_ns = MAX_OF(now, call->record.start_ns);
    if (observer.calibrated && call->record.kind != FRAMEWORK_SCOPE)
        torch_shapes_add_outputs(&call->shapes, &observer.library, &observer.layout, source);
    commit_call(call);
}

/* One callback for each kind tells the kind without reading the call. */
#define START_ENTRY(entry, kind)                                                                   \
    static struct torch_context *entry##_handler(const struct torch_call *source)                  \
    {                                                                                              \
        return start_call(source, kind);                                                           \
    }                                                                                              \
    TORCH_START_ENTRY(entry, entry##_handler)

START_ENTRY(torch_function_entry, FRAMEWORK_FUNCTION);
START_ENTRY(torch_backward_entry, FRAMEWORK_BACKWARD);
START_ENTRY(torch_scope_entry, FRAMEWORK_SCOPE);

static const struct torch_callback callbacks[TORCH_CALLBACK_COUNT] = {
    {.start = torch_function_entry,
     .scopes = {[TORCH_SCOPE_FUNCTION] = true},
     .needs_inputs = true,
     .needs_outputs = true},
    {.start = torch_backward_entry,
     .scopes = {[TORCH_SCOPE_BACKWARD] = true},
     .needs_inputs = true},
    {.start = torch_scope_entry,
     .scopes = {[TORCH_SCOPE_USER] = true, [TORCH_SCOPE_SCRIPT] = true}},
};

static void count_fork(void)
{
    observer.forks++;
}

bool torch_observer_start(const struct torch_library *library, const struct torch_layout *layout)
{
    if (pthread_key_create(&observer.thread_exit, free_spares) != 0 ||
        pthread_atfork(NULL, NULL, count_fork) != 0)
        return false;
    observer.library = *library;
    observer.calibrated = layout != NULL;
    if (layout)
        observer.layout = *layout;

    struct torch_callback completed[TORCH_CALLBACK_COUNT];

    for (size_t i = 0; i < TORCH_CALLBACK_COUNT; i++) {
        completed[i] = callbacks[i];
        completed[i].end = end_call;
        completed[i].sampling_probability = 1;
        completed[i].needs_inputs &= observer.calibrated;
        completed[i].needs_outputs &= observer.calibrated;
    }
    return torch_registry_start(library, completed);
}
