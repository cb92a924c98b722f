/*
 * A ring for each thread. A thread that profd has no room for shares one ring under a lock. Only
 * its thread unmaps a ring, since it may be writing when the job ends.
 */
#include "client/probe/rings.h"

#include "client/probe/link.h"
#include "client/probe/recorder.h"
#include "client/probe/session.h"
#include "client/probe/unseen.h"
#include "common/clock.h"
#include "common/ring.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#define WAIT_STEP_NS (20 * NS_PER_MS)
/* How long a device's or a vital record waits for room, until one has waited in vain. */
#define PATIENCE_NS (200 * NS_PER_MS)

struct thread_ring {
    struct ring_writer writer;
    uint32_t generation;
    bool stalled;
    struct thread_ring *next_free;
};

static PER_THREAD struct {
    struct thread_ring *own;
    uint32_t shares_in; /* the generation in which it has no ring of its own */
    uint32_t id;
} self;

static _Atomic uint32_t generation;
static uint32_t last_generation;

static pthread_mutex_t pool_lock = PTHREAD_MUTEX_INITIALIZER;
static struct thread_ring *free_rings;
static pthread_key_t exit_key;
static bool has_exit_key;

static pthread_mutex_t shared_lock = PTHREAD_MUTEX_INITIALIZER;
static struct thread_ring *shared;

uint32_t rings_generation(void)
{
    return atomic_load_explicit(&generation, memory_order_acquire);
}

static void destroy(struct thread_ring *ring)
{
    if (ring)
        ring_destroy(&ring->writer);
    free(ring);
}

static struct thread_ring *create(size_t capacity, uint32_t current, struct error *error)
{
    struct ring_writer writer;
    int fd = ring_create(&writer, capacity, error);

    if (fd < 0)
        return NULL;
    Profd__Reply *reply = link_call(PROTOCOL_REQUEST(ADD_RING, add_ring, PROTOCOL_EMPTY), fd,
                                    PROFD__REPLY__BODY_DONE, CONNECTION_TIMEOUT_MS, error);
    struct thread_ring *ring = reply ? malloc(sizeof(*ring)) : NULL;

    if (ring)
        *ring = (struct thread_ring){.writer = writer, .generation = current};
    else
        ring_destroy(&writer);
    if (reply && !ring)
        error_format(error, ERROR_SYSTEM, "No memory is left for a ring.");
    connection_free_reply(reply);
    close(fd);
    return ring;
}

static void leave_ring(void *unused UNUSED)
{
    struct thread_ring *ring = self.own;

    self.own = NULL;
    self.shares_in = rings_generation(); /* for what later destructors record */
    pthread_mutex_lock(&pool_lock);
    if (ring && ring->generation == rings_generation()) {
        ring->next_free = free_rings;
        free_rings = ring;
    } else {
        destroy(ring);
    }
    pthread_mutex_unlock(&pool_lock);
}

static void take_ring(uint32_t current)
{
    struct error error;

    pthread_mutex_lock(&pool_lock);
    self.own = free_rings;
    if (self.own)
        free_rings = self.own->next_free;
    pthread_mutex_unlock(&pool_lock);
    if (!self.own && !(self.own = create(RING_LARGE_BYTES, current, &error)))
        self.own = create(RING_SMALL_BYTES, current, &error);
    if (!self.own)
        self.shares_in = current;
    else if (has_exit_key)
        pthread_setspecific(exit_key, self.own);
}

static inline struct thread_ring *current_ring(void)
{
    struct thread_ring *ring = self.own;

    return ring && ring->generation == atomic_load_explicit(&generation, memory_order_relaxed)
               ? ring
               : NULL;
}

static __attribute__((noinline)) bool equip_thread(void)
{
    struct unseen before = unseen_begin();

    destroy(self.own);
    self.own = NULL;
    if (!rings_generation())
        session_join(); /* which records the dictionary, and so may equip this thread */
    uint32_t current = rings_generation();
    if (current && !self.own && self.shares_in != current)
        take_ring(current);
    unseen_end(before);
    return current != 0;
}

bool recorder_ready(void)
{
    if (LIKELY(current_ring()))
        return true;
    return (self.own || session_is_invited() || rings_generation()) && equip_thread();
}

static bool make_room(struct thread_ring *ring, struct record_header header)
{
    bool vital = header.flags & RECORD_VITAL;
    bool patient = (vital || header.kind == RECORD_CHANNEL) && !ring->stalled;
    int64_t waited = 0;
    bool bell;

    while (!ring_fits(&ring->writer, header.size, vital, &bell)) {
        if (link_is_dead() || ring->generation != rings_generation())
            return false;
        if (!link_terms.wait_when_full && (!patient || waited >= PATIENCE_NS)) {
            ring->stalled |= patient;
            ring_count_loss(&ring->writer, header);
            return false;
        }
        int64_t began = clock_monotonic_ns();
        link_ring_bell();
        ring_wait(&ring->writer, WAIT_STEP_NS);
        waited += clock_monotonic_ns() - began;
    }
    ring->stalled = false;
    if (bell)
        link_ring_bell();
    return true;
}

static inline void *open_record(struct thread_ring *ring, struct record_header header)
{
    struct record_header *slot = ring_slot(&ring->writer);

    *slot = header;
    return slot + 1;
}

/* With no ring of the thread's own, success leaves the shared one locked. */
static __attribute__((noinline)) void *reserve_slowly(struct record_header header)
{
    if (!recorder_ready())
        return NULL;

    struct unseen before = unseen_begin();
    if (!self.own)
        pthread_mutex_lock(&shared_lock);
    struct thread_ring *ring = self.own ? self.own : shared;
    void *room = ring && make_room(ring, header) ? open_record(ring, header) : NULL;
    if (!room && !self.own)
        pthread_mutex_unlock(&shared_lock);
    unseen_end(before);
    return room;
}

static inline void *reserve(struct record_header header)
{
    struct thread_ring *ring = current_ring();

    if (LIKELY(ring && ring_fits_quickly(&ring->writer, header.size)))
        return open_record(ring, header);
    return reserve_slowly(header);
}

static inline void commit(size_t size)
{
    struct thread_ring *ring = LIKELY(self.own) ? self.own : shared;

    ring_slot(&ring->writer)->size = (uint32_t)size;
    ring_commit(&ring->writer, size);
    if (UNLIKELY(!self.own))
        pthread_mutex_unlock(&shared_lock);
}

void *recorder_reserve(enum record_kind kind, size_t size)
{
    return reserve((struct record_header){.size = (uint32_t)size, .kind = (uint8_t)kind});
}

void recorder_commit(size_t size)
{
    commit(size);
}

bool recorder_put(struct record_header header, const void *payload)
{
    void *room = reserve(header);

    if (!room)
        return false;
    memcpy(room, payload, header.size);
    commit(header.size);
    return true;
}

uint32_t recorder_thread_id(void)
{
    if (UNLIKELY(!self.id)) {
        session_watch_forks();
        self.id = (uint32_t)syscall(SYS_gettid);
    }
    return self.id;
}

bool rings_open(struct error *error)
{
    struct thread_ring *ring = create(RING_SMALL_BYTES, ++last_generation, error);

    if (!ring)
        return false;
    if (!has_exit_key)
        has_exit_key = pthread_key_create(&exit_key, leave_ring) == 0;
    pthread_mutex_lock(&shared_lock);
    shared = ring;
    pthread_mutex_unlock(&shared_lock);
    atomic_store(&generation, last_generation);
    return true;
}

void rings_close(void)
{
    atomic_store(&generation, 0);
    pthread_mutex_lock(&pool_lock);
    for (struct thread_ring *ring; (ring = free_rings);) {
        free_rings = ring->next_free;
        destroy(ring);
    }
    pthread_mutex_unlock(&pool_lock);
    pthread_mutex_lock(&shared_lock);
    destroy(shared);
    shared = NULL;
    pthread_mutex_unlock(&shared_lock);
}

void rings_forget(void)
{
    pthread_mutex_init(&pool_lock, NULL);
    pthread_mutex_init(&shared_lock, NULL);
    atomic_store(&generation, 0);
    free_rings = shared = self.own = NULL;
    self.id = 0;
}
