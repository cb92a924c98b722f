/* One sample of each stream that comes from /proc, written as text. */
#pragma once

#include "hal/host/target.h"

#include <stdint.h>
#include <stdio.h>

struct procfs {
    int root_fd;
    struct target target;
    char *text; /* the file that was read last */
    size_t capacity;

    int64_t disk_time;
    uint64_t disk_read;
    uint64_t disk_written;
};

/* False with errno set, ESRCH if the process has ended; what was written is then to be dropped. */
typedef bool procfs_sample_fn(struct procfs *procfs, int64_t now, FILE *out);

procfs_sample_fn procfs_sample_threads, procfs_sample_memory, procfs_sample_disk,
    procfs_sample_network, procfs_sample_machine_cpu, procfs_sample_machine_memory,
    procfs_sample_all_cpu, procfs_sample_all_memory;

/* Calls `visit` with each number in a directory, until it gives false. False with errno set. */
bool procfs_each_id(int dir_fd, const char *path, bool (*visit)(void *context, pid_t id),
                    void *context);
