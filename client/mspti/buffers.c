/*
 * One buffer fills at a time. While the next is being asked for, records wait in the spill. Full
 * ones queue for a thread of ours, or for one that flushes, which complete them one at a time.
 */
#include "client/mspti/buffers.h"

#include "client/mspti/brief_lock.h"
#include "client/mspti/host.h"
#include "client/mspti/spill.h"
#include "client/mspti/walk.h"
#include "client/probe/unseen.h"
#include "common/clock.h"
#include "common/log.h"
#include "common/service_thread.h"

#include <stdlib.h>
#include <string.h>

/* Past these, the application's threads wait for the client, until one has waited in vain. */
#define QUEUED_BYTES_TO_WAIT (32 * MIB)
#define SPILLED_BYTES_TO_WAIT (4 * MIB)
#define FREE_FEEDBACK_BYTES (4 * KIB)
#define PREFETCH_BYTES 192
#define PATIENCE_NS (2 * NS_PER_S)

struct buffer {
    struct buffer *next;
    uint8_t *data;
    size_t size;
    size_t used;
    size_t records_left;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t progress = PTHREAD_COND_INITIALIZER;
static pthread_cond_t work = PTHREAD_COND_INITIALIZER;
static msptiBuffersCallbackRequestFunc request;
static msptiBuffersCallbackCompleteFunc complete;
PER_THREAD bool buffers_in_callback;

static struct state {
    struct buffer *filling;
    struct spill spill;
    struct buffer *first_full;
    struct buffer *last_full;
    size_t queued_bytes;
    uint64_t retired;
    uint64_t completed;
    uint64_t completed_bytes;
    uint64_t feedback_bytes; /* what buffer callbacks have recorded themselves */
    bool requesting;
    bool completing;
    bool refill_wanted;
    bool stalled;
    bool has_thread;
    bool exiting;
    int64_t period_ns;
    int64_t next_flush_ns;
    void (*flush)(void);
} state;

/* The filling buffer while no record waits ahead of it. Threads add to it without `lock`. */
static struct brief_lock direct_lock;
static struct buffer *direct;

static void *deliver(void *unused);

/* Under `lock`. NULL must come before any other use of the filling buffer or the spill. */
static void set_direct(struct buffer *buffer)
{
    brief_lock_take(&direct_lock);
    direct = buffer;
    brief_lock_release(&direct_lock);
}

static void wake_thread(void)
{
    if (!state.has_thread)
        state.has_thread = service_thread_start(NULL, "mspti-deliver", deliver, NULL);
    pthread_cond_signal(&work);
}

static void retire(void)
{
    struct buffer *buffer = state.filling;

    if (!buffer)
        return;
    set_direct(NULL);
    state.filling = NULL;
    *(state.first_full ? &state.last_full->next : &state.first_full) = buffer;
    state.last_full = buffer;
    state.queued_bytes += sizeof(*buffer) + buffer->size;
    state.retired++;
    wake_thread();
}

/* Sizes are multiples of 8, and a call of memcpy would cost more than the copy. */
static inline void append(struct buffer *buffer, const uint8_t *record, size_t size)
{
    uint8_t *to = buffer->data + buffer->used;

    for (size_t at = 0; at < size; at += sizeof(uint64_t))
        memcpy(to + at, record + at, sizeof(uint64_t));
    buffer->used += size;
    buffer->records_left--;
    /* Or a later lock would wait for memory. Past the buffer's end it does no harm. */
    __builtin_prefetch((void *)((uintptr_t)to + PREFETCH_BYTES), 1);
}

static bool store(const void *record, size_t size)
{
    struct buffer *buffer = state.filling;

    if (!buffer || size > buffer->size - buffer->used)
        return false;
    append(buffer, record, size);
    if (buffer->records_left == 0)
        retire();
    return true;
}

/* Returns how many. */
static size_t store_spilled(void)
{
    size_t stored = 0;

    for (size_t size; state.spill.count > 0; stored++) {
        const void *record = spill_first(&state.spill, &size);

        if (!store(record, size))
            break;
        spill_pop(&state.spill);
    }
    return stored;
}

static void await_client(void)
{
    if (!service_thread_wait(&progress, &lock, PATIENCE_NS))
        state.stalled = true;
}

static void begin_callback(void)
{
    buffers_in_callback = true;
    pthread_mutex_unlock(&lock);
}

static void end_callback(void)
{
    pthread_mutex_lock(&lock);
    buffers_in_callback = false;
}

static bool ask_for_buffer(void)
{
    msptiBuffersCallbackRequestFunc ask = request;
    struct buffer *buffer = calloc(1, sizeof(*buffer));

    if (!buffer)
        return false;
    begin_callback();
    ask(&buffer->data, &buffer->size, &buffer->records_left);
    end_callback();
    if (!buffer->data) {
        free(buffer);
        return false;
    }
    if (buffer->records_left == 0)
        buffer->records_left = SIZE_MAX;
    state.filling = buffer;
    return true;
}

/* Returns how many records it took out of the spill: at least one. */
static size_t fill_next_buffer(void)
{
    if (!ask_for_buffer()) {
        activity_drop(DROP_NO_BUFFER, state.spill.count);
        spill_clear(&state.spill);
        return SIZE_MAX;
    }
    size_t stored = store_spilled();

    if (stored > 0 || state.spill.count == 0)
        return MAX_OF(stored, 1);
    activity_drop(DROP_SMALL_BUFFER, 1);
    spill_pop(&state.spill);
    retire();
    return 1;
}

/* Only for the records that wait now, since the request callback itself may make more. */
static void refill(bool may_wait)
{
    state.requesting = true;
    state.refill_wanted = false;
    store_spilled();
    for (size_t owed = state.spill.count; owed > 0 && state.spill.count > 0;) {
        retire();
        while (may_wait && !state.stalled && state.queued_bytes > QUEUED_BYTES_TO_WAIT)
            await_client();
        size_t taken = fill_next_buffer();
        owed -= MIN_OF(taken, owed);
    }
    state.requesting = false;
    pthread_cond_broadcast(&progress);
    if (state.refill_wanted)
        wake_thread();
}

static void complete_first(void)
{
    msptiBuffersCallbackCompleteFunc give = complete;
    struct buffer *buffer = state.first_full;

    state.first_full = buffer->next;
    state.queued_bytes -= sizeof(*buffer) + buffer->size;
    state.completed_bytes += buffer->used;
    state.completing = true;
    walk_abandon(buffer->data);
    begin_callback();
    give(buffer->data, buffer->size, buffer->used);
    free(buffer);
    end_callback();
    state.completing = state.stalled = false;
    state.completed++;
    pthread_cond_broadcast(&progress);
    if (state.first_full)
        wake_thread();
}

/*
 * Callbacks that record would feed themselves for ever. So their records wake nobody, and may make
 * up only half of what is delivered.
 */
static bool admit_feedback(size_t size)
{
    if (state.feedback_bytes + size > FREE_FEEDBACK_BYTES + state.completed_bytes / 2)
        return false;
    state.feedback_bytes += size;
    return true;
}

static void spill_record(const void *record, size_t size, bool may_ask)
{
    while (may_ask && state.requesting && !state.stalled &&
           spill_bytes(&state.spill) > SPILLED_BYTES_TO_WAIT)
        await_client();
    if (!request || (buffers_in_callback && !admit_feedback(size))) {
        activity_drop(request ? DROP_FEEDBACK : DROP_NO_CALLBACKS, 1);
        return;
    }
    set_direct(NULL);
    if (!spill_push(&state.spill, record, size))
        activity_drop(DROP_SLOW_CLIENT, 1);
    if (may_ask && !state.requesting) {
        refill(true);
    } else if (!buffers_in_callback && !state.refill_wanted) {
        state.refill_wanted = true;
        wake_thread();
    }
}

static __attribute__((noinline)) void put_slowly(const void *record, size_t size, bool may_ask)
{
    struct unseen before = unseen_begin();

    pthread_mutex_lock(&lock);
    set_direct(NULL);
    if (state.spill.count > 0 || !store(record, size))
        spill_record(record, size, may_ask && !buffers_in_callback && !host_get()->is_inside());
    if (state.spill.count == 0)
        set_direct(state.filling);
    pthread_mutex_unlock(&lock);
    unseen_end(before);
}

static inline void put(const void *record, size_t size, bool may_ask)
{
    brief_lock_take(&direct_lock);
    bool fits = direct && size <= direct->size - direct->used && direct->records_left > 1;
    if (LIKELY(fits))
        append(direct, record, size);
    brief_lock_release(&direct_lock);
    if (UNLIKELY(!fits))
        put_slowly(record, size, may_ask);
}

void buffers_put(const void *record, size_t size)
{
    put(record, size, true);
}

void buffers_put_quietly(const void *record, size_t size)
{
    put(record, size, false);
}

void buffers_flush(void)
{
    pthread_mutex_lock(&lock);
    while (!buffers_in_callback && state.requesting)
        pthread_cond_wait(&progress, &lock);
    if (!buffers_in_callback)
        refill(false);
    retire();
    for (uint64_t goal = state.retired; !buffers_in_callback && state.completed < goal;) {
        if (state.completing)
            pthread_cond_wait(&progress, &lock);
        else if (state.first_full)
            complete_first();
        else
            break; /* a callback forked, and this is the child */
    }
    pthread_mutex_unlock(&lock);
}

static void flush_on_time(void)
{
    void (*flush)(void) = state.flush;

    pthread_mutex_unlock(&lock);
    flush();
    pthread_mutex_lock(&lock);
    state.next_flush_ns = clock_monotonic_ns() + state.period_ns;
}

static void *deliver(void *unused UNUSED)
{
    pthread_mutex_lock(&lock);
    while (!state.exiting) {
        int64_t until_flush = state.next_flush_ns - clock_monotonic_ns();

        if (state.first_full && !state.completing)
            complete_first();
        else if (state.refill_wanted && !state.requesting)
            refill(false);
        else if (!state.period_ns)
            pthread_cond_wait(&work, &lock);
        else if (until_flush > 0)
            service_thread_wait(&work, &lock, until_flush);
        else
            flush_on_time();
    }
    pthread_mutex_unlock(&lock);
    return NULL;
}

void buffers_set_period(uint32_t period_ms, void (*flush)(void))
{
    pthread_mutex_lock(&lock);
    state.period_ns = period_ms * NS_PER_MS;
    state.next_flush_ns = clock_monotonic_ns() + state.period_ns;
    state.flush = flush;
    if (period_ms)
        wake_thread();
    pthread_mutex_unlock(&lock);
}

/* Full buffers still go out. Then our thread stops, before the client's objects are destroyed. */
static void stop_at_exit(void)
{
    pthread_mutex_lock(&lock);
    state.period_ns = 0;
    for (uint64_t goal = state.retired;
         !buffers_in_callback && !state.stalled && state.completed < goal;)
        await_client();
    state.exiting = true;
    while (!buffers_in_callback && !state.stalled && (state.completing || state.requesting))
        await_client();
    pthread_mutex_unlock(&lock);
}

/* Later than the application's own exit handlers, which may still flush. */
__attribute__((destructor)) static void tell_of_leftovers(void)
{
    if (pthread_mutex_trylock(&lock) != 0)
        return;
    set_direct(NULL);
    bool left = state.first_full || state.spill.count > 0 || (state.filling && state.filling->used);
    pthread_mutex_unlock(&lock);
    if (left)
        log_warning("The process ends with msPTI records undelivered. Call msptiActivityFlushAll "
                    "before it does.");
}

msptiResult msptiActivityRegisterCallbacks(msptiBuffersCallbackRequestFunc funcBufferRequested,
                                           msptiBuffersCallbackCompleteFunc funcBufferCompleted)
{
    if (!funcBufferRequested || !funcBufferCompleted)
        return MSPTI_ERROR_INVALID_PARAMETER;
    pthread_mutex_lock(&lock);
    bool is_first = !request;
    request = funcBufferRequested;
    complete = funcBufferCompleted;
    pthread_mutex_unlock(&lock);
    if (is_first)
        atexit(stop_at_exit);
    return MSPTI_SUCCESS;
}

/* Another thread may have been changing all of it, so it is left where it is. */
void buffers_forget(void)
{
    pthread_mutex_init(&lock, NULL);
    pthread_cond_init(&progress, NULL);
    pthread_cond_init(&work, NULL);
    state = (struct state){0};
    direct = NULL;
    brief_lock_release(&direct_lock);
}
