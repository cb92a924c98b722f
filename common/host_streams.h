/* The raw streams of host sampling: lines of text under host/data. docs/host.md has the formats. */
#pragma once

#define HOST_STREAM_CPU "host_cpu.data"
#define HOST_STREAM_MEMORY "host_mem.data"
#define HOST_STREAM_DISK "host_disk.data"
#define HOST_STREAM_NETWORK "host_network.data"
#define HOST_STREAM_SYSCALLS "host_syscall.data"
#define HOST_STREAM_PTHREAD_CALLS "host_pthreadcall.data"
#define HOST_STREAM_MACHINE_CPU "host_sys_cpu.data"
#define HOST_STREAM_MACHINE_MEMORY "host_sys_mem.data"

/* The vendor keeps a stream for each process, named by its pid. Ours hold all processes. */
#define HOST_SUFFIX_PROCESS_CPU "-CpuUsage.data"
#define HOST_SUFFIX_PROCESS_MEMORY "-Memory.data"
#define HOST_STREAM_ALL_CPU "0" HOST_SUFFIX_PROCESS_CPU
#define HOST_STREAM_ALL_MEMORY "host_process_mem.data"

/* What we add to the vendor's formats, in places that its parser skips. */
#define HOST_MARK_RUN_TIME "run_ns="
#define HOST_MARK_PID "Pid:"
#define HOST_KEY_CALL_CLOCK "host_syscall_clock" /* in sample.json */
#define HOST_RAW_CLOCK "monotonic_raw"

enum {
    HOST_PAGE_KIB = 4, /* the unit of memory sizes, whatever the machine's pages are */
    HOST_SAMPLE_HZ = 50,
};

/* Places in a line of /proc/PID/stat whose name has no spaces. */
enum proc_stat_field {
    STAT_PID = 0,
    STAT_NAME = 1,
    STAT_STATE = 2,
    STAT_USER_TICKS = 13,
    STAT_SYSTEM_TICKS = 14,
    STAT_CHILD_SYSTEM_TICKS = 16,
    STAT_PROCESSOR = 38,
};
