#include "common/ring.h"

#include "common/clock.h"
#include "common/io.h"

#include <fcntl.h>
#include <linux/futex.h>
#include <linux/magic.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/vfs.h>
#include <unistd.h>

enum {
    BELLS_PER_LAP = 8
};

_Static_assert(sizeof(struct ring_shared) <= RING_HEADER_BYTES, "the header fits its pages");

static bool map_twice(struct ring_writer *writer, int fd, size_t capacity)
{
    size_t whole = RING_HEADER_BYTES + 2 * capacity;
    int access = PROT_READ | PROT_WRITE;
    uint8_t *base = mmap(NULL, whole, access, MAP_SHARED, fd, 0);

    if (base == MAP_FAILED)
        return false;
    uint8_t *data = base + RING_HEADER_BYTES;
    if (mmap(data + capacity, capacity, access, MAP_SHARED | MAP_FIXED, fd, RING_HEADER_BYTES) ==
        MAP_FAILED) {
        munmap(base, whole);
        return false;
    }
    madvise(base, whole, MADV_DONTFORK);
    *writer = (struct ring_writer){(struct ring_shared *)base, data, capacity,
                                   .next_bell = capacity / BELLS_PER_LAP};
    return true;
}

int ring_create(struct ring_writer *writer, size_t capacity, struct error *error)
{
    int fd = memfd_create("msprof-ring", MFD_CLOEXEC | MFD_ALLOW_SEALING);

    if (fd < 0 || ftruncate(fd, (off_t)(RING_HEADER_BYTES + capacity)) < 0 ||
        fcntl(fd, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL) < 0 ||
        !map_twice(writer, fd, capacity)) {
        error_format_errno(error, "Cannot make a ring in shared memory");
        io_close(&fd);
    }
    return fd;
}

void ring_destroy(struct ring_writer *writer)
{
    munmap(writer->shared, RING_HEADER_BYTES + 2 * writer->capacity);
}

bool ring_fits(struct ring_writer *writer, size_t size, bool vital, bool *ring_bell)
{
    uint64_t tail = atomic_load_explicit(&writer->shared->tail, memory_order_acquire);
    uint64_t vital_limit = tail + writer->capacity - RING_SLACK;
    uint64_t limit = vital_limit - RING_VITAL_ROOM;
    uint64_t end = writer->head + record_span(size);

    *ring_bell = end > writer->next_bell;
    if (*ring_bell)
        writer->next_bell = end + writer->capacity / BELLS_PER_LAP;
    writer->quick_limit = MIN_OF(limit, writer->next_bell);
    return end <= (vital ? vital_limit : limit);
}

/*
 * The writer raises the flag and then reads the tail; the reader stores the tail and then reads the
 * flag. Both are sequentially consistent, so one of them always sees the other.
 */
void ring_wait(struct ring_writer *writer, int64_t timeout_ns)
{
    struct ring_shared *shared = writer->shared;
    struct timespec timeout = clock_timespec(timeout_ns);

    atomic_store(&shared->writer_waits, 1);
    /* The reader always takes everything, so a ring that is still half full was not read. */
    if (writer->head - atomic_load(&shared->tail) > writer->capacity / 2)
        syscall(SYS_futex, &shared->writer_waits, FUTEX_WAIT, 1, &timeout, NULL, 0);
}

void ring_count_loss(struct ring_writer *writer, struct record_header header)
{
    uint64_t source = ring_loss_source(header);
    struct ring_loss *slot = writer->shared->losses;

    /* With every slot taken, the last one still shows that something was lost. */
    for (; slot < writer->shared->losses + RING_LOSS_SLOTS - 1; slot++) {
        uint64_t held = atomic_load_explicit(&slot->source, memory_order_relaxed);

        if (held == source || held == 0)
            break;
    }
    atomic_store_explicit(&slot->source, source, memory_order_relaxed);
    atomic_fetch_add_explicit(&slot->count, header.kind == RECORD_CHANNEL ? header.size : 1,
                              memory_order_release);
}

bool ring_attach(struct ring_reader *reader, int fd, struct error *error)
{
    /* Seals come first: only memory files have them, so the calls after cannot hang on a mount. */
    int seals = fcntl(fd, F_GET_SEALS);
    struct statfs filesystem;
    struct stat file;

    /* A hugetlb memfd could fault with SIGBUS after a hole is punched in it. */
    if (seals < 0 || !(seals & F_SEAL_SHRINK) || fstatfs(fd, &filesystem) < 0 ||
        filesystem.f_type != TMPFS_MAGIC || fstat(fd, &file) < 0)
        return error_set(error, ERROR_PROTOCOL, "A ring must be a memfd sealed against shrinking.");

    uint64_t capacity = (uint64_t)file.st_size - RING_HEADER_BYTES;
    if (capacity < RING_SMALL_BYTES || capacity > RING_LARGE_BYTES || (capacity & (capacity - 1)))
        return error_set(error, ERROR_PROTOCOL,
                         "A ring must hold a power of two of bytes, from 512 KiB to 4 MiB.");

    void *base = mmap(NULL, (size_t)file.st_size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (base == MAP_FAILED)
        return error_errno(error, "Cannot map a ring");
    *reader = (struct ring_reader){.shared = base, .capacity = capacity};
    return true;
}

void ring_detach(struct ring_reader *reader)
{
    munmap(reader->shared, RING_HEADER_BYTES + reader->capacity);
}

bool ring_peek(const struct ring_reader *reader, struct iovec pieces[2])
{
    uint8_t *data = (uint8_t *)reader->shared + RING_HEADER_BYTES;
    uint64_t size =
        atomic_load_explicit(&reader->shared->head, memory_order_acquire) - reader->tail;
    uint64_t start = reader->tail & (reader->capacity - 1);

    if (size > reader->capacity - RING_SLACK || size % RECORD_ALIGNMENT != 0)
        return false;
    pieces[0] = (struct iovec){data + start, MIN_OF(size, reader->capacity - start)};
    pieces[1] = (struct iovec){data, size - pieces[0].iov_len};
    return true;
}

void ring_consume(struct ring_reader *reader, size_t size)
{
    struct ring_shared *shared = reader->shared;

    reader->tail += size;
    atomic_store(&shared->tail, reader->tail);
    if (atomic_exchange(&shared->writer_waits, 0))
        syscall(SYS_futex, &shared->writer_waits, FUTEX_WAKE, 1, NULL, NULL, 0);
}
