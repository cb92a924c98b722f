/* Events that new threads inherit can be mapped only for one processor, so each has a ring. */
#include "hal/host/tracepoints.h"

#include "common/clock.h"
#include "common/io.h"
#include "hal/host/procfs.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#define LARGEST_RING (4 * MIB)
#define USUAL_RING (512 * KIB) /* what any user may lock for each processor */
#define SMALLEST_RING (64 * KIB)
#define ALL_RINGS (32 * MIB)
#define WAKE_AT (SMALLEST_RING / 2)

enum {
    POINT_COUNT = SYSCALL_RETURN + 1,
    READY_AT_ONCE = 256,
    /* From linux/mount.h, which clashes with the C library's headers. */
    MOUNT_CLOEXEC = 1,
    MOUNT_CREATE = 6,
};

/* The front of a sample with our sample_type; the fields from `point` on are the tracepoint's. */
struct PACKED sample {
    struct perf_event_header header;
    uint32_t pid;
    uint32_t thread;
    uint64_t time;
    uint32_t raw_size;
    uint16_t point;
    uint8_t common[6];
    int64_t number;
};

struct ring {
    struct perf_event_mmap_page *page; /* NULL for a processor that is offline */
    size_t size;
    int fd;
};

struct tracepoints {
    struct target target;
    int epoll_fd;
    struct ring *rings;
    int ring_count;
    int *fds;
    size_t fd_count;
    struct syscall_event *events;
    size_t event_count;
    size_t event_capacity;
    uint64_t seen;
};

static uint64_t ids[POINT_COUNT];
static bool ids_found;
static _Atomic uint64_t open_events;

/* A mount that is attached nowhere, for root on a machine or in a container without one. */
static int open_private_tracefs(void)
{
    int root = -1;
#ifdef SYS_fsopen
    int context = (int)syscall(SYS_fsopen, "tracefs", MOUNT_CLOEXEC);

    if (context >= 0 && syscall(SYS_fsconfig, context, MOUNT_CREATE, NULL, NULL, 0) == 0)
        root = (int)syscall(SYS_fsmount, context, MOUNT_CLOEXEC, 0);
    io_close(&context);
#endif
    return root;
}

/* Closes `tracefs`. */
static bool read_ids(int tracefs)
{
    static const char *const paths[POINT_COUNT] = {"events/raw_syscalls/sys_enter/id",
                                                   "events/raw_syscalls/sys_exit/id"};
    struct error unused;

    for (size_t i = 0; i < POINT_COUNT && tracefs >= 0; i++) {
        char *text = io_read_file(tracefs, paths[i], KIB, NULL, &unused);

        ids[i] = text ? strtoull(text, NULL, 10) : 0;
        free(text);
    }
    io_close(&tracefs);
    return ids[SYSCALL_ENTRY] && ids[SYSCALL_RETURN];
}

static void find_ids(void)
{
    ids_found = read_ids(open("/sys/kernel/tracing", O_PATH | O_CLOEXEC)) ||
                read_ids(open("/sys/kernel/debug/tracing", O_PATH | O_CLOEXEC)) ||
                read_ids(open_private_tracefs());
}

void tracepoints_find(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, find_ids);
}

static uint64_t own_limit(int resource)
{
    struct rlimit limit = {0};

    getrlimit(resource, &limit);
    return limit.rlim_cur;
}

static bool map_ring(struct tracepoints *points, struct ring *ring, int fd)
{
    struct epoll_event wanted = {.events = EPOLLIN | EPOLLET};
    uint64_t share = MIN_OF(own_limit(RLIMIT_MEMLOCK), ALL_RINGS) / points->ring_count;

    for (size_t size = LARGEST_RING; size >= SMALLEST_RING; size /= 2) {
        if (size > USUAL_RING && size > share)
            continue;

        void *page = mmap(NULL, size + getpagesize(), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);

        if (page != MAP_FAILED) {
            *ring = (struct ring){page, size, fd};
            return epoll_ctl(points->epoll_fd, EPOLL_CTL_ADD, fd, &wanted) == 0;
        }
    }
    errno = ENOMEM;
    return false;
}

/* All traces together leave half of the descriptors to the rest of the process. */
static bool make_room_for_event(struct tracepoints *points)
{
    int *fds = reallocarray(points->fds, points->fd_count + 1, sizeof(*fds));

    if (!fds)
        return false;
    points->fds = fds;
    errno = EMFILE;
    return open_events < own_limit(RLIMIT_NOFILE) / 2;
}

static bool add_event(struct tracepoints *points, pid_t thread, int processor, uint64_t id)
{
    struct perf_event_attr attributes = {
        .size = sizeof(attributes),
        .type = PERF_TYPE_TRACEPOINT,
        .config = id,
        .sample_period = 1,
        .sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_RAW,
        .disabled = true,
        .inherit = true,
        .watermark = true,
        .wakeup_watermark = WAKE_AT,
        .use_clockid = true,
        .clockid = CLOCK_MONOTONIC_RAW,
    };
    struct ring *ring = &points->rings[processor];

    if (!make_room_for_event(points))
        return false;

    int fd =
        (int)syscall(SYS_perf_event_open, &attributes, thread, processor, -1, PERF_FLAG_FD_CLOEXEC);

    if (fd < 0)
        return errno == ESRCH || errno == ENODEV; /* the thread has ended; the processor is off */
    points->fds[points->fd_count++] = fd;
    open_events++;
    return ring->page ? ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, ring->fd) == 0
                      : map_ring(points, ring, fd);
}

static bool add_thread(void *context, pid_t thread)
{
    struct tracepoints *points = context;

    for (int processor = 0; processor < points->ring_count; processor++)
        for (size_t point = 0; point < POINT_COUNT; point++)
            if (!add_event(points, thread, processor, ids[point]))
                return false;
    return true;
}

static void switch_events(const struct tracepoints *points, unsigned long request)
{
    for (size_t i = 0; i < points->fd_count; i++)
        ioctl(points->fds[i], request, 0);
}

static bool attach(struct tracepoints *points, struct error *error)
{
    tracepoints_find();
    if (!ids_found)
        return error_set(
            error, ERROR_DENIED,
            "profd cannot read the raw_syscalls tracepoints under /sys/kernel/tracing. "
            "Use a profd that root started, with tracefs mounted.");
    points->ring_count = (int)sysconf(_SC_NPROCESSORS_CONF);
    points->rings = calloc(points->ring_count, sizeof(*points->rings));
    points->epoll_fd = epoll_create1(EPOLL_CLOEXEC);
    if (points->rings && points->epoll_fd >= 0 &&
        procfs_each_id(points->target.fd, "task", add_thread, points))
        return true;
    if (errno == EACCES || errno == EPERM)
        return error_set(error, ERROR_DENIED,
                         "perf_event refuses profd. Use one that root started, with CAP_PERFMON.");
    if (errno == EMFILE)
        return error_set(error, ERROR_LIMIT,
                         "It takes two of profd's descriptors for each thread and processor, and "
                         "too few are left. Raise its limit.");
    return error_errno(error, "perf_event failed");
}

/* The process may have run a set-user-ID program before the last event was attached. */
static bool is_still_allowed(int pidfd, uid_t user, struct error *error)
{
    struct target again;
    bool allowed = target_open_pidfd(&again, pidfd, user, error);

    io_close(&again.fd);
    return allowed;
}

struct tracepoints *tracepoints_open(int pidfd, uid_t user, struct error *error)
{
    struct tracepoints *points = calloc(1, sizeof(*points));

    if (!points) {
        error_format_errno(error, "perf_event failed");
        return NULL;
    }
    points->epoll_fd = -1;
    if (!target_open_pidfd(&points->target, pidfd, user, error) || !attach(points, error) ||
        !is_still_allowed(pidfd, user, error)) {
        tracepoints_close(points);
        return NULL;
    }
    switch_events(points, PERF_EVENT_IOC_ENABLE);
    return points;
}

void tracepoints_wait(const struct tracepoints *points, int timeout_ms)
{
    struct epoll_event ready[READY_AT_ONCE];

    epoll_wait(points->epoll_fd, ready, READY_AT_ONCE, timeout_ms);
}

bool tracepoints_owner_changed(const struct tracepoints *points)
{
    return target_check(&points->target) == TARGET_NEW_OWNER;
}

static bool make_room(struct tracepoints *points)
{
    if (points->event_count < points->event_capacity)
        return true;

    size_t capacity = 2 * points->event_capacity + KIB;
    struct syscall_event *events = reallocarray(points->events, capacity, sizeof(*events));

    if (events) {
        points->events = events;
        points->event_capacity = capacity;
    }
    return events != NULL;
}

/* Of a record that is no sample, only the header means anything. */
static struct sample peek(const struct ring *ring, uint64_t position)
{
    const char *data = (const char *)ring->page + getpagesize();
    size_t offset = position & (ring->size - 1);
    struct sample sample;
    size_t first = MIN_OF(sizeof(sample), ring->size - offset);

    memcpy(&sample, data + offset, first);
    memcpy((char *)&sample + first, data, sizeof(sample) - first);
    return sample;
}

static void take_sample(struct tracepoints *points, const struct sample *sample)
{
    points->seen++;
    /* Child processes inherit the events, and a thread's id may have gone to a stranger. */
    if ((pid_t)sample->pid == points->target.pid)
        points->events[points->event_count++] = (struct syscall_event){
            .time = (int64_t)sample->time,
            .thread = sample->thread,
            .number = (int16_t)sample->number,
            .kind = sample->point == ids[SYSCALL_ENTRY] ? SYSCALL_ENTRY : SYSCALL_RETURN,
        };
}

static void drain(struct tracepoints *points, const struct ring *ring, int64_t until)
{
    uint64_t head = __atomic_load_n(&ring->page->data_head, __ATOMIC_ACQUIRE);
    uint64_t tail = ring->page->data_tail;

    while (tail != head && make_room(points)) {
        struct sample sample = peek(ring, tail);

        if (sample.header.type == PERF_RECORD_SAMPLE) {
            if ((int64_t)sample.time > until)
                break;
            take_sample(points, &sample);
        } else if (sample.header.type == PERF_RECORD_LOST) {
            /* It has no time. The ring was full when the last read began, at the earliest. */
            points->events[points->event_count++] = (struct syscall_event){.kind = SYSCALL_GAP};
        }
        tail += sample.header.size;
    }
    __atomic_store_n(&ring->page->data_tail, tail, __ATOMIC_RELEASE);
}

static int compare_events(const void *left, const void *right)
{
    const struct syscall_event *a = left, *b = right;

    if (a->time != b->time)
        return a->time < b->time ? -1 : 1;
    return (int)a->kind - (int)b->kind;
}

const struct syscall_event *tracepoints_read(struct tracepoints *points, size_t *count)
{
    /* A thread moves between rings; only up to this instant are all its events sure to be in. */
    int64_t until = clock_raw_ns();

    points->event_count = 0;
    for (int i = 0; i < points->ring_count; i++)
        if (points->rings[i].page)
            drain(points, &points->rings[i], until);
    if (points->event_count)
        qsort(points->events, points->event_count, sizeof(*points->events), compare_events);
    *count = points->event_count;
    return points->events;
}

void tracepoints_disable(struct tracepoints *points)
{
    switch_events(points, PERF_EVENT_IOC_DISABLE);
}

uint64_t tracepoints_close(struct tracepoints *points)
{
    uint64_t happened = 0, seen = points->seen;

    for (size_t i = 0; i < points->fd_count; i++) {
        uint64_t count;

        if (read(points->fds[i], &count, sizeof(count)) == sizeof(count))
            happened += count;
        close(points->fds[i]);
    }
    for (int i = 0; points->rings && i < points->ring_count; i++)
        if (points->rings[i].page)
            munmap(points->rings[i].page, points->rings[i].size + getpagesize());
    open_events -= points->fd_count;
    io_close(&points->epoll_fd);
    io_close(&points->target.fd);
    free(points->rings);
    free(points->fds);
    free(points->events);
    free(points);
    return happened > seen ? happened - seen : 0;
}
