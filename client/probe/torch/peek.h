/* Reads this process's memory at addresses that may be wrong, without ever faulting. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct peek {
    int pipe[2];
};

/* False when no descriptors are left; then there is nothing to close. */
bool peek_open(struct peek *peek);
void peek_close(struct peek *peek);

/* Copies `size` bytes, a few hundred at most. False if any of them is unreadable. */
bool peek_read(const struct peek *peek, uintptr_t address, void *copy, size_t size);
