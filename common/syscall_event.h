/* What profd sends, in batches, while it traces a process's system calls. */
#pragma once

#include <stdint.h>

enum syscall_event_kind {
    SYSCALL_ENTRY = 0,
    SYSCALL_RETURN = 1,
    SYSCALL_GAP = 2, /* events before this one are missing */
};

struct syscall_event {
    int64_t time; /* CLOCK_MONOTONIC_RAW */
    uint32_t thread;
    int16_t number;
    uint16_t kind;
};

_Static_assert(sizeof(struct syscall_event) == 16, "the layout is part of the protocol");
