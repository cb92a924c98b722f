#include "client/collect/slices.h"

#include "common/ascend/capture_files.h"
#include "common/io.h"
#include "common/xalloc.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define SLICE_BYTES (2 * MIB)

struct slices *slices_create(int root_fd, const char *stem, struct storage_limit *limit,
                             const char *root_path)
{
    struct slices *slices = xmalloc(sizeof(*slices));

    slices->stem = xstrdup(stem);
    slices->root_fd = root_fd;
    slices->root_path = root_path;
    slices->limit = limit;
    slices->fd = -1;
    slices->number = 0;
    slices->size = slices->held = 0;
    slices->failure = 0;
    return slices;
}

static int create_file(const struct slices *slices, const char *suffix)
{
    char path[PATH_MAX];

    snprintf(path, sizeof(path), "%s" SLICE_MARK "%u%s", slices->stem, slices->number, suffix);
    return openat(slices->root_fd, path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, IO_FILE_MODE);
}

/* NFS reports a full disk only at the close. */
static void close_slice(struct slices *slices)
{
    int done = close(slices->fd) == 0 ? create_file(slices, DONE_SUFFIX) : -1;

    if (done < 0 ||
        dprintf(done, "filesize:%" PRIu64 "\nstarttime:0\nendtime  :0\n", slices->size) < 0)
        slices->failure = errno;
    io_close(&done);
    if (slices->limit)
        storage_limit_add(slices->limit, slices->root_path, slices->stem, slices->number,
                          slices->size);
    slices->fd = -1;
    slices->number++;
    slices->size = 0;
}

void slices_flush(struct slices *slices)
{
    size_t size = slices->held;

    slices->held = 0;
    if (size == 0 || slices->failure)
        return;
    if (slices->fd < 0)
        slices->fd = create_file(slices, "");
    if (slices->fd < 0 || !io_write_all(slices->fd, slices->buffer, size)) {
        slices->failure = errno;
        /* The vendor's parser rejects a stream that ends in part of a record. */
        if (slices->fd >= 0 && ftruncate(slices->fd, (off_t)slices->size) == 0)
            io_close(&slices->fd);
        return;
    }
    slices->size += size;
    if (slices->size >= SLICE_BYTES)
        close_slice(slices);
}

void slices_finish(struct slices *slices)
{
    slices_flush(slices);
    if (slices->fd >= 0 && !slices->failure)
        close_slice(slices);
}

void slices_free(struct slices *slices)
{
    io_close(&slices->fd);
    free(slices->stem);
    free(slices);
}
