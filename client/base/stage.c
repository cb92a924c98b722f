#include "client/base/stage.h"

#include "common/io.h"
#include "common/log.h"
#include "common/text.h"
#include "common/xalloc.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <time.h>
#include <unistd.h>

#define HIDDEN_PREFIX ".msprof-part-"
#define OWN_DESCRIPTORS "/proc/self/fd"

void stage_init(struct stage *stage, const char *directory)
{
    *stage = (struct stage){.directory = xstrdup(directory),
                            .claim_fd = -1,
                            .lock = PTHREAD_MUTEX_INITIALIZER,
                            .way_to_less = "--formats or --time-range"};
    clock_format_stamp(time(NULL), stage->stamp);
}

void stage_free(struct stage *stage)
{
    while (stage->files) {
        struct staged_file *file = stage->files;

        stage->files = file->next;
        if (file->hidden_path)
            unlink(file->hidden_path);
        if (file->fd >= 0)
            close(file->fd);
        free(file->hidden_path);
        free(file->name);
        free(file);
    }
    io_close(&stage->claim_fd);
    free(stage->failed_name);
    free(stage->directory);
}

static void sweep(const struct stage *stage)
{
    DIR *listing = opendir(stage->directory);

    if (!listing)
        return;
    for (struct dirent *entry; (entry = readdir(listing));)
        if (text_starts_with(entry->d_name, HIDDEN_PREFIX))
            unlinkat(dirfd(listing), entry->d_name, 0);
    closedir(listing);
}

bool stage_claim(struct stage *stage, struct error *error)
{
    stage->claim_fd = open(stage->directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (stage->claim_fd < 0 || access(stage->directory, W_OK) != 0)
        return error_set(error, ERROR_SYSTEM,
                         "Cannot write results into %s: %s. Make it writable, or export a copy.",
                         stage->directory, strerror(errno));

    int status = flock(stage->claim_fd, LOCK_EX | LOCK_NB);

    if (status != 0 && errno == EWOULDBLOCK) {
        log_info("Waiting for another msprof that is writing into %s.", stage->directory);
        status = flock(stage->claim_fd, LOCK_EX);
    }
    /* Where the file system has no locks, a hidden file may belong to a running export. */
    if (status == 0)
        sweep(stage);
    return true;
}

bool stage_check(const struct stage *stage, struct error *error)
{
    int cause = stage->error;
    bool space = (cause == ENOSPC || cause == EDQUOT || cause == EFBIG) && stage->way_to_less;

    return !cause || error_set(error, ERROR_SYSTEM, "Cannot write %s in %s: %s.%s%s%s",
                               stage->failed_name, stage->directory, strerror(cause),
                               space ? " Make room, or ask for less with " : "",
                               space ? stage->way_to_less : "", space ? "." : "");
}

void staged_file_fail(struct staged_file *file, int error)
{
    struct stage *stage = file->stage;

    pthread_mutex_lock(&stage->lock);
    if (!stage->error) {
        stage->failed_name = xstrdup(file->name);
        stage->error = error;
    }
    pthread_mutex_unlock(&stage->lock);
}

void staged_file_discard(struct staged_file *file)
{
    file->kind = OUTPUT_UNDATED;
}

void staged_file_set_stem(struct staged_file *file, const char *stem)
{
    free(file->name);
    if (file->kind > OUTPUT_KINDS)
        file->name = xasprintf("%s%s", stem, file->suffix);
    else
        file->name = xasprintf("%s_%s%s", stem, file->stage->stamp, file->suffix);
}

static char *new_hidden_path(const struct stage *stage)
{
    static atomic_uint serial;

    return xasprintf("%s/" HIDDEN_PREFIX "%d-%u", stage->directory, getpid(), serial++);
}

/* Keeps `path` as the file's hidden name if the call that made it succeeded. */
static void adopt_hidden_path(struct staged_file *file, char *path, bool made)
{
    if (made) {
        file->hidden_path = path;
    } else {
        staged_file_fail(file, errno);
        free(path);
    }
}

struct staged_file *stage_create(struct stage *stage, enum output_kind kind, const char *stem,
                                 const char *suffix)
{
    struct staged_file *file = xmalloc(sizeof(*file));

    *file = (struct staged_file){.stage = stage, .kind = kind, .suffix = suffix, .fd = -1};
    staged_file_set_stem(file, stem);
    /* A nameless file can be linked only through /proc. */
    if (access(OWN_DESCRIPTORS, X_OK) == 0)
        file->fd = open(stage->directory, O_TMPFILE | O_RDWR | O_CLOEXEC, IO_FILE_MODE);
    if (file->fd < 0) {
        char *path = new_hidden_path(stage);

        file->fd = open(path, O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC, IO_FILE_MODE);
        adopt_hidden_path(file, path, file->fd >= 0);
    }
    pthread_mutex_lock(&stage->lock);
    file->next = stage->files;
    stage->files = file;
    pthread_mutex_unlock(&stage->lock);
    return file;
}

/* A negative offset appends. */
static int write_fully(struct staged_file *file, off_t offset, const char *data, size_t size)
{
    for (size_t done = 0; done < size && !file->stage->error;) {
        ssize_t count = offset < 0
                            ? write(file->fd, data + done, size - done)
                            : pwrite(file->fd, data + done, size - done, offset + (off_t)done);

        if (count > 0)
            done += (size_t)count;
        else if (count == 0 || errno != EINTR)
            staged_file_fail(file, count ? errno : EIO);
    }
    atomic_fetch_add_explicit(&file->stage->written, size, memory_order_relaxed);
    return file->stage->error;
}

int staged_file_append(void *file, const void *data, size_t size)
{
    return write_fully(file, -1, data, size);
}

int staged_file_write_at(struct staged_file *file, uint64_t offset, const void *data, size_t size)
{
    return write_fully(file, (off_t)offset, data, size);
}

int staged_file_link(struct staged_file *file)
{
    if (!file->hidden_path && !file->stage->error) {
        char *source = xasprintf(OWN_DESCRIPTORS "/%d", file->fd);
        char *path = new_hidden_path(file->stage);

        adopt_hidden_path(file, path,
                          linkat(AT_FDCWD, source, AT_FDCWD, path, AT_SYMLINK_FOLLOW) == 0);
        free(source);
    }
    /* A network file system reports a full disk only when a descriptor is closed. */
    if (!file->stage->error) {
        int copy = dup(file->fd);

        if (copy >= 0 && close(copy) != 0)
            staged_file_fail(file, errno);
    }
    return file->stage->error;
}

int staged_file_publish(struct staged_file *file, const char *directory)
{
    if (staged_file_link(file))
        return file->stage->error;

    char *path = xasprintf("%s/%s", directory, file->name);

    if (rename(file->hidden_path, path) == 0) {
        free(file->hidden_path);
        file->hidden_path = NULL;
    } else {
        staged_file_fail(file, errno);
    }
    free(path);
    return file->stage->error;
}
