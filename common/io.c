#include "common/io.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

bool io_write_all(int fd, const void *data, size_t size)
{
    const char *at = data;

    while (size > 0) {
        ssize_t written = write(fd, at, size);

        if (written < 0 && errno == EINTR)
            continue;
        if (written < 0)
            return false;
        at += written;
        size -= (size_t)written;
    }
    return true;
}

bool io_copy_rest(int from, int to)
{
    ssize_t sent;

    do
        sent = sendfile(to, from, NULL, 64 * MIB);
    while (sent > 0 || (sent < 0 && errno == EINTR));
    return sent == 0;
}

void io_close(int *fd)
{
    int saved_errno = errno;

    if (*fd >= 0)
        close(*fd);
    *fd = -1;
    errno = saved_errno;
}

/* Reads to the end without trusting the file's size, which is 0 under /proc. */
static char *read_to_end(int fd, const char *path, size_t limit, size_t *size, struct error *error)
{
    char *data = NULL;
    size_t capacity = 0;

    for (*size = 0; *size <= limit;) {
        if (*size == capacity) {
            capacity = MAX_OF(2 * capacity, 8 * KIB);
            char *grown = realloc(data, capacity + 1);
            if (!grown)
                break;
            data = grown;
        }
        ssize_t got = read(fd, data + *size, capacity - *size);
        if (got == 0) {
            data[*size] = '\0';
            return data;
        }
        if (got < 0 && errno != EINTR)
            break;
        *size += (size_t)MAX_OF(got, 0);
    }
    if (*size > limit)
        error_format(error, ERROR_LIMIT, "%s is larger than the limit of %zu bytes", path, limit);
    else
        error_format_errno(error, "Cannot read %s", path);
    free(data);
    return NULL;
}

char *io_read_file(int dir_fd, const char *path, size_t limit, size_t *size, struct error *error)
{
    /* Opened without blocking, so that a FIFO that nobody writes to reads as empty. */
    int fd = openat(dir_fd, path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    size_t ignored;

    if (fd < 0) {
        error_format_errno(error, "Cannot open %s", path);
        if (errno == ENOENT)
            error->code = ERROR_NOT_FOUND;
        return NULL;
    }
    fcntl(fd, F_SETFL, 0);
    char *data = read_to_end(fd, path, limit, size ? size : &ignored, error);
    close(fd);
    return data;
}

bool io_replace_file(int dir_fd, const char *path, const void *data, size_t size,
                     struct error *error)
{
    char partial[PATH_MAX];

    snprintf(partial, sizeof(partial), "%s.%d.partial", path, gettid());
    int fd = openat(dir_fd, partial, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC,
                    IO_FILE_MODE);
    if (fd < 0)
        return error_errno(error, "Cannot create %s", path);

    bool written = io_write_all(fd, data, size);
    if (!written)
        io_close(&fd);
    if (written && close(fd) == 0 && renameat(dir_fd, partial, dir_fd, path) == 0)
        return true;
    error_format_errno(error, "Cannot write %s", path);
    unlinkat(dir_fd, partial, 0);
    return false;
}

ino_t io_socket_inode(int fd)
{
    struct stat status;

    return fstat(fd, &status) == 0 && S_ISSOCK(status.st_mode) ? status.st_ino : 0;
}

void io_move_high(int *fd)
{
    enum {
        HIGH_DESCRIPTOR = 768
    };
    int moved = fcntl(*fd, F_DUPFD_CLOEXEC, HIGH_DESCRIPTOR);

    if (moved >= 0) {
        io_close(fd);
        *fd = moved;
    }
}

void io_raise_descriptor_limit(void)
{
    struct rlimit limit;

    if (getrlimit(RLIMIT_NOFILE, &limit) == 0) {
        limit.rlim_cur = limit.rlim_max;
        setrlimit(RLIMIT_NOFILE, &limit);
    }
}

bool io_map_file(const char *path, struct io_mapping *mapping, struct error *error)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    struct stat status;

    *mapping = (struct io_mapping){0};
    if (fd < 0)
        return error_set(error, errno == ENOENT ? ERROR_NOT_FOUND : ERROR_SYSTEM,
                         "Cannot open %s: %s.", path, strerror(errno));
    if (fstat(fd, &status) != 0 || !S_ISREG(status.st_mode) || !status.st_size) {
        close(fd);
        return error_set(error, ERROR_INVALID, "%s is empty or is not a file.", path);
    }

    void *bytes = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, fd, 0);

    io_close(&fd);
    if (bytes == MAP_FAILED)
        return error_errno(error, "Cannot read %s", path);
    *mapping = (struct io_mapping){bytes, (size_t)status.st_size};
    return true;
}

void io_unmap(struct io_mapping *mapping)
{
    if (mapping->bytes)
        munmap((void *)mapping->bytes, mapping->size);
    *mapping = (struct io_mapping){0};
}
