/*
 * The bytes take a trip through a pipe, so the kernel does the reading and answers EFAULT.
 * Sandboxes and emulators that forbid process_vm_readv all allow that.
 */
#include "client/probe/torch/peek.h"

#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

bool peek_open(struct peek *peek)
{
    return pipe2(peek->pipe, O_CLOEXEC | O_NONBLOCK) == 0;
}

void peek_close(struct peek *peek)
{
    close(peek->pipe[0]);
    close(peek->pipe[1]);
}

bool peek_read(const struct peek *peek, uintptr_t address, void *copy, size_t size)
{
    /* Not write(): a sanitizer in the application would check the address and abort. */
    long written = syscall(SYS_write, peek->pipe[1], address, size);

    return size == 0 ||
           (written > 0 && read(peek->pipe[0], copy, (size_t)written) == (ssize_t)size);
}
