/* Pairs entries with returns, and writes each finished system call in the columns of perf trace. */
#pragma once

#include "client/base/map.h"
#include "common/bytes.h"
#include "common/syscall_event.h"

/* Empty when all zeros. */
struct syscall_lines {
    struct byte_list text;
    struct map rows;
    struct ARRAY_OF(struct syscall_event) latest; /* of each thread */
};

/* Returns how many lines it appended to `text`. */
uint64_t syscall_lines_add(struct syscall_lines *lines, struct cursor events);
void syscall_lines_free(struct syscall_lines *lines);
