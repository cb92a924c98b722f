#include "hal/sim/machine/machine.h"

#include "common/bytes.h"
#include "common/clock.h"
#include "common/macros.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/futex.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#define MACHINE_MAGIC "msprofsm"

enum {
    MACHINE_FORMAT = 3,
    MACHINE_MODE = 0666,
    /* A block that fails its checksum may just have been caught halfway through a write. */
    READ_ATTEMPTS = 4,
    /* Ends a wait whose ring was lost to a damaged file. */
    BELL_BACKSTOP_SECONDS = 2,
    BROKEN_BELL_PAUSE_MS = 50,
};

struct header {
    char magic[sizeof(MACHINE_MAGIC) - 1];
    uint32_t format;
    uint16_t device_count;
    uint16_t chip;
    uint64_t seal;
};

struct device_area {
    uint32_t bell;
    struct faults faults;
    struct lane_head heads[MACHINE_LANES];
    struct channel_totals totals[DRIVER_MAX_CHANNELS];
};

/* The start of the file. The lanes follow it. */
struct layout {
    struct header header;
    struct device_area devices[DRIVER_MAX_DEVICES];
};

#define DEVICE_OFFSET(device, member)                                                              \
    ((off_t)(offsetof(struct layout, devices) + (device) * sizeof(struct device_area) +            \
             offsetof(struct device_area, member)))

/* The checksum of all but a block's last word. Zeros give zero, so a hole is a valid block. */
static uint64_t seal_of(const void *block, size_t size)
{
    uint64_t seal = 0;

    for (size_t at = 0; at + sizeof(seal) < size; at += sizeof(seal))
        seal = (seal + load_u64(block, at)) * HASH_SPREAD;
    return seal;
}

static void seal_block(void *block, size_t size)
{
    store_u64(block, size - sizeof(uint64_t), seal_of(block, size));
}

static bool is_sealed(const void *block, size_t size)
{
    return load_u64(block, size - sizeof(uint64_t)) == seal_of(block, size);
}

/* What lies past the end of the file reads as zeros. */
static void read_bytes(const struct machine *machine, off_t offset, void *bytes, size_t size)
{
    ssize_t got = TEMP_FAILURE_RETRY(pread(machine->fd, bytes, size, offset));
    size_t filled = got < 0 ? 0 : (size_t)got;
    memset((char *)bytes + filled, 0, size - filled);
    atomic_thread_fence(memory_order_seq_cst);
}

static bool write_bytes(const struct machine *machine, off_t offset, const void *bytes, size_t size)
{
    atomic_thread_fence(memory_order_seq_cst);
    ssize_t written = TEMP_FAILURE_RETRY(pwrite(machine->fd, bytes, size, offset));
    if (written >= 0 && (size_t)written < size)
        errno = ENOSPC;
    return written == (ssize_t)size;
}

static void read_block(const struct machine *machine, off_t offset, void *block, size_t size)
{
    for (int attempt = 0; attempt < READ_ATTEMPTS; attempt++) {
        read_bytes(machine, offset, block, size);
        if (is_sealed(block, size))
            return;
    }
    memset(block, 0, size);
}

static bool write_block(const struct machine *machine, off_t offset, void *block, size_t size)
{
    seal_block(block, size);
    return write_bytes(machine, offset, block, size);
}

static int open_file(const char *path, bool may_create)
{
    if (!path)
        return memfd_create("msprof-sim-machine", MFD_CLOEXEC);
    /* O_CREAT comes second: in a sticky directory it is refused on another user's file. */
    const int flags = O_RDWR | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY;
    int fd = open(path, flags);
    if (fd < 0 && errno == ENOENT && may_create)
        fd = open(path, flags | O_CREAT | O_EXCL, MACHINE_MODE);
    if (fd < 0 && errno == EEXIST)
        fd = open(path, flags);
    return fd;
}

static const char *load_header(struct machine *machine, unsigned new_devices,
                               const struct sim_chip *new_chip)
{
    struct stat status;
    if (fstat(machine->fd, &status) != 0 || !S_ISREG(status.st_mode))
        return "not a regular file";

    struct header header = {MACHINE_MAGIC, MACHINE_FORMAT, new_devices, new_chip->id, 0};
    if (status.st_size == 0 && new_devices > 0) {
        /* This fails on another user's file, whose mode is that user's business. */
        (void)fchmod(machine->fd, MACHINE_MODE);
        if (!write_block(machine, 0, &header, sizeof(header)))
            return strerrordesc_np(errno);
    }
    read_block(machine, 0, &header, sizeof(header));
    if (memcmp(header.magic, MACHINE_MAGIC, sizeof(header.magic)) != 0 ||
        header.device_count == 0 || header.device_count > DRIVER_MAX_DEVICES)
        return "not a machine file; remove it or name another";
    machine->chip = sim_chip_with_id(header.chip);
    if (header.format != MACHINE_FORMAT || !machine->chip)
        return "a machine file of another msprof version; remove it or name another";
    machine->device_count = header.device_count;
    return NULL;
}

static const char *take_file(struct machine *machine, int fd, unsigned new_devices,
                             const struct sim_chip *new_chip)
{
    *machine = (struct machine){.fd = fd};
    if (machine->fd < 0)
        return strerrordesc_np(errno);
    const char *problem = load_header(machine, new_devices, new_chip);
    if (!problem) {
        machine->bells = mmap(NULL, sizeof(struct layout), PROT_READ, MAP_SHARED, machine->fd, 0);
        if (machine->bells != MAP_FAILED)
            return NULL;
        problem = strerrordesc_np(errno);
    }
    close(machine->fd);
    *machine = (struct machine){.fd = -1};
    return problem;
}

const char *machine_open(struct machine *machine, const char *path, unsigned new_devices,
                         const struct sim_chip *new_chip)
{
    return take_file(machine, open_file(path, new_devices > 0), new_devices, new_chip);
}

const char *machine_adopt(struct machine *machine, int fd)
{
    return take_file(machine, fd, 0, sim_chip_default());
}

/* Locks are advisory, so the bytes they name have nothing to do with the bytes stored there. */
static struct flock claim_range(short type, unsigned device, enum machine_claim kind,
                                unsigned first, unsigned count)
{
    off_t group = (off_t)kind * DRIVER_MAX_DEVICES + device;
    return (struct flock){
        .l_type = type,
        .l_whence = SEEK_SET,
        .l_start = group * MACHINE_STREAMS + first,
        .l_len = count,
    };
}

bool machine_claim(const struct machine *machine, unsigned device, enum machine_claim kind,
                   unsigned index)
{
    struct flock range = claim_range(F_WRLCK, device, kind, index, 1);
    return fcntl(machine->fd, F_SETLK, &range) == 0;
}

bool machine_share(const struct machine *machine, unsigned device, enum machine_claim kind,
                   unsigned index)
{
    struct flock range = claim_range(F_RDLCK, device, kind, index, 1);
    return fcntl(machine->fd, F_SETLK, &range) == 0;
}

void machine_release(const struct machine *machine, unsigned device, enum machine_claim kind,
                     unsigned index)
{
    struct flock range = claim_range(F_UNLCK, device, kind, index, 1);
    (void)fcntl(machine->fd, F_SETLK, &range);
}

bool machine_is_claimed(const struct machine *machine, unsigned device, enum machine_claim kind,
                        unsigned first, unsigned count)
{
    /* Unlike F_GETLK, the OFD query also sees the caller's own locks. */
    struct flock range = claim_range(F_WRLCK, device, kind, first, count);
    return fcntl(machine->fd, F_OFD_GETLK, &range) == 0 && range.l_type != F_UNLCK;
}

void machine_read_faults(const struct machine *machine, unsigned device, struct faults *faults)
{
    read_block(machine, DEVICE_OFFSET(device, faults), faults, sizeof(*faults));
}

bool machine_write_faults(const struct machine *machine, unsigned device, struct faults *faults)
{
    return write_block(machine, DEVICE_OFFSET(device, faults), faults, sizeof(*faults));
}

static off_t totals_offset(unsigned device, unsigned channel)
{
    return DEVICE_OFFSET(device, totals) + (off_t)(channel * sizeof(struct channel_totals));
}

void machine_read_totals(const struct machine *machine, unsigned device, unsigned channel,
                         struct channel_totals *totals)
{
    read_block(machine, totals_offset(device, channel), totals, sizeof(*totals));
}

bool machine_write_totals(const struct machine *machine, unsigned device, unsigned channel,
                          struct channel_totals *totals)
{
    return write_block(machine, totals_offset(device, channel), totals, sizeof(*totals));
}

static off_t head_offset(unsigned device, unsigned lane)
{
    return DEVICE_OFFSET(device, heads) + (off_t)(lane * sizeof(struct lane_head));
}

void machine_read_lane_heads(const struct machine *machine, unsigned device,
                             struct lane_head heads[MACHINE_LANES])
{
    read_bytes(machine, head_offset(device, 0), heads, MACHINE_LANES * sizeof(*heads));
    for (unsigned lane = 0; lane < MACHINE_LANES; lane++) {
        if (!is_sealed(&heads[lane], sizeof(*heads)))
            read_block(machine, head_offset(device, lane), &heads[lane], sizeof(*heads));
    }
}

/* Lane 0 of every device comes first, which keeps the usual file short. */
static off_t report_offset(unsigned device, unsigned lane, uint64_t number)
{
    uint64_t ring = (uint64_t)lane * DRIVER_MAX_DEVICES + device;
    uint64_t slot = ring * MACHINE_LANE_REPORTS + number % MACHINE_LANE_REPORTS;
    return (off_t)(sizeof(struct layout) + slot * sizeof(struct task_report));
}

static size_t run_before_wrap(uint64_t first, size_t count)
{
    return MIN_OF(count, MACHINE_LANE_REPORTS - first % MACHINE_LANE_REPORTS);
}

bool machine_append_reports(const struct machine *machine, unsigned device, unsigned lane,
                            struct lane_head *head, struct task_report *reports, size_t count)
{
    bool written = true;
    for (size_t i = 0; i < count; i++) {
        reports[i].number = head->reports + i;
        seal_block(&reports[i], sizeof(*reports));
    }
    while (count > 0) {
        size_t run = run_before_wrap(head->reports, count);
        written &= write_bytes(machine, report_offset(device, lane, head->reports), reports,
                               run * sizeof(*reports));
        head->reports += run;
        reports += run;
        count -= run;
    }
    return write_block(machine, head_offset(device, lane), head, sizeof(*head)) && written;
}

size_t machine_read_reports(const struct machine *machine, unsigned device, unsigned lane,
                            uint64_t first, struct task_report *reports, size_t count)
{
    size_t run = run_before_wrap(first, count);
    read_bytes(machine, report_offset(device, lane, first), reports, run * sizeof(*reports));
    for (size_t i = 0; i < run; i++) {
        if (reports[i].number != first + i || !is_sealed(&reports[i], sizeof(*reports)))
            reports[i].kind = REPORT_LOST;
    }
    return run;
}

static long bell_futex(const struct machine *machine, unsigned device, int operation,
                       uint32_t value, const struct timespec *timeout)
{
    return syscall(SYS_futex, (char *)machine->bells + DEVICE_OFFSET(device, bell), operation,
                   value, timeout, NULL, 0);
}

uint32_t machine_bell_value(const struct machine *machine, unsigned device)
{
    uint32_t value;
    read_bytes(machine, DEVICE_OFFSET(device, bell), &value, sizeof(value));
    return value;
}

void machine_wait_for_bell(const struct machine *machine, unsigned device, uint32_t value,
                           int64_t timeout_ns)
{
    struct timespec timeout = clock_timespec(MIN_OF(timeout_ns, BELL_BACKSTOP_SECONDS * NS_PER_S));

    if (bell_futex(machine, device, FUTEX_WAIT, value, &timeout) != 0 && errno == EFAULT)
        clock_sleep_ns(BROKEN_BELL_PAUSE_MS * NS_PER_MS);
}

void machine_ring_bell(const struct machine *machine, unsigned device)
{
    /* Any new value will do, and the clock gives one with no read-modify-write. */
    uint32_t value = (uint32_t)clock_raw_ns();
    (void)write_bytes(machine, DEVICE_OFFSET(device, bell), &value, sizeof(value));
    (void)bell_futex(machine, device, FUTEX_WAKE, INT_MAX, NULL);
}
