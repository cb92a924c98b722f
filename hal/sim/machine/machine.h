/*
 * The state that the processes of one simulated machine share: a sparse file.
 *
 * Any user may write to the file, and any process may die or be stopped at any point, so:
 *  - it is read with pread, never through a mapping, which truncation would turn into SIGBUS;
 *  - each block has one writer and ends in a checksum, and a damaged block reads as absent;
 *  - ownership is a POSIX lock on one byte, which nobody waits for. The kernel drops it when its
 *    owner dies, a forked child does not inherit it, and it needs no pid.
 * Closing any descriptor of the file drops a process's locks, so a process opens a machine once.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "hal/sim/machine/chip.h"
#include "hal/sim/machine/faults.h"
#include "hal/sim/machine/task_report.h"

enum {
    MACHINE_DEFAULT_DEVICES = 8,
    MACHINE_STREAMS = 2048,
    /* A process that opens a device takes a lane: a ring of task reports that it alone writes. */
    MACHINE_LANES = 64,
    MACHINE_LANE_REPORTS = 32768,
};

struct machine {
    int fd;
    unsigned device_count;
    const struct sim_chip *chip;
    void *bells; /* handed to futex calls, never dereferenced */
};

/* What a process can own on a device; each kind is numbered from 0. */
enum machine_claim {
    CLAIM_CHANNEL,
    CLAIM_BLOCK_REPORTS, /* by channel: its owner wants a report for each block of a kernel */
    CLAIM_LANE,
    CLAIM_STREAM,
};

/* The first two counts carry over from one owner of the lane to the next. */
struct lane_head {
    uint64_t reports;
    uint64_t tasks;
    uint64_t process;
    uint64_t allocated_bytes;
    uint64_t seal;
};

struct channel_totals {
    uint64_t starts;
    uint64_t records;
    uint64_t seal;
};

/*
 * Opens the machine at path, or a private one if path is NULL; a missing or empty file becomes a
 * machine of new_devices devices of new_chip, unless that is 0. Returns NULL, or a static text that
 * says why not.
 */
const char *machine_open(struct machine *machine, const char *path, unsigned new_devices,
                         const struct sim_chip *new_chip);

/* The same for a machine that is already open, whose descriptor it takes over. */
const char *machine_adopt(struct machine *machine, int fd);

/* False if another process owns it. A process's own claims never conflict. */
bool machine_claim(const struct machine *machine, unsigned device, enum machine_claim kind,
                   unsigned index);
/* A claim that only machine_claim conflicts with. */
bool machine_share(const struct machine *machine, unsigned device, enum machine_claim kind,
                   unsigned index);
void machine_release(const struct machine *machine, unsigned device, enum machine_claim kind,
                     unsigned index);
/* Whether any process, this one included, owns any of count items from first. */
bool machine_is_claimed(const struct machine *machine, unsigned device, enum machine_claim kind,
                        unsigned first, unsigned count);

/* Readers give zeros for a block that is damaged or was never written; writers false and errno. */
void machine_read_faults(const struct machine *machine, unsigned device, struct faults *faults);
bool machine_write_faults(const struct machine *machine, unsigned device, struct faults *faults);
void machine_read_totals(const struct machine *machine, unsigned device, unsigned channel,
                         struct channel_totals *totals);
bool machine_write_totals(const struct machine *machine, unsigned device, unsigned channel,
                          struct channel_totals *totals);
void machine_read_lane_heads(const struct machine *machine, unsigned device,
                             struct lane_head heads[MACHINE_LANES]);

/* Numbers the reports, writes them over the lane's oldest, then advances and publishes head. */
bool machine_append_reports(const struct machine *machine, unsigned device, unsigned lane,
                            struct lane_head *head, struct task_report *reports, size_t count);
/*
 * Reads up to count reports from number first on and returns how many slots that covered, at
 * least 1. A report that is damaged or already overwritten comes back as REPORT_LOST.
 */
size_t machine_read_reports(const struct machine *machine, unsigned device, unsigned lane,
                            uint64_t first, struct task_report *reports, size_t count);

/* A device's bell: note its value, look for work, then wait for a ring since that value. */
uint32_t machine_bell_value(const struct machine *machine, unsigned device);
void machine_wait_for_bell(const struct machine *machine, unsigned device, uint32_t value,
                           int64_t timeout_ns);
void machine_ring_bell(const struct machine *machine, unsigned device);
