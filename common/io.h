/* Descriptors, and whole reads and writes. Paths start at `dir_fd`, which may be AT_FDCWD. */
#pragma once

#include "common/error.h"

#include <stddef.h>
#include <sys/types.h>

/* The vendor's modes for results. */
enum {
    IO_FILE_MODE = 0640,
    IO_DIRECTORY_MODE = 0750,
};

/* False with errno set. */
bool io_write_all(int fd, const void *data, size_t size);

/* Copies what is left of the file `from`. False with errno set. */
bool io_copy_rest(int from, int to);

/* Closes *fd unless it is negative, and sets it to -1. Keeps errno. */
void io_close(int *fd);

/* Children inherit it, so call this after starting any that might use select(). */
void io_raise_descriptor_limit(void);

/* Moves a descriptor away from the low numbers, which programs and shells take without asking. */
void io_move_high(int *fd);

/* 0 unless it is a socket. It tells ours from what an application has since put at that number. */
ino_t io_socket_inode(int fd);

/*
 * Returns the file's bytes with a NUL after them, for the caller to free; `size` may be NULL.
 * A missing file is ERROR_NOT_FOUND, one over `limit` bytes ERROR_LIMIT.
 */
char *io_read_file(int dir_fd, const char *path, size_t limit, size_t *size, struct error *error);

struct io_mapping {
    const char *bytes;
    size_t size;
};

/* For a file too large to read. A missing one is ERROR_NOT_FOUND, an empty one ERROR_INVALID. */
bool io_map_file(const char *path, struct io_mapping *mapping, struct error *error);

/* Harmless on a mapping that is all zeros. */
void io_unmap(struct io_mapping *mapping);

/* The file appears whole, by rename, or stays as it was. */
bool io_replace_file(int dir_fd, const char *path, const void *data, size_t size,
                     struct error *error);
