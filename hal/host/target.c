#include "hal/host/target.h"

#include "common/io.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    TEXT_SIZE = 64,
    /* The lines that are wanted come before any that may be long. */
    HEAD_SIZE = 1024,
};

static bool read_head(int dir_fd, const char *path, char head[HEAD_SIZE], uid_t *file_owner)
{
    int fd = openat(dir_fd, path, O_RDONLY | O_CLOEXEC);
    struct stat status;
    ssize_t size = fd >= 0 && fstat(fd, &status) == 0 ? read(fd, head, HEAD_SIZE - 1) : -1;

    io_close(&fd);
    if (size < 0)
        return false;
    head[size] = '\0';
    *file_owner = status.st_uid;
    return true;
}

/* As for ptrace: all four user ids, and the kernel gives its files to root if it is not dumpable.
 */
static bool belongs_to(const struct target *target, uid_t user)
{
    char head[HEAD_SIZE], ids[TEXT_SIZE];
    uid_t file_owner;

    snprintf(ids, sizeof(ids), "\nUid:\t%u\t%u\t%u\t%u\n", user, user, user, user);
    return read_head(target->fd, "status", head, &file_owner) && file_owner == user &&
           strstr(head, ids);
}

bool target_open(struct target *target, pid_t pid, uid_t user, struct error *error)
{
    char path[TEXT_SIZE];
    struct stat status;

    snprintf(path, sizeof(path), "/proc/%d", pid);
    *target = (struct target){.fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC), .pid = pid};
    if (target->fd < 0 || fstat(target->fd, &status) < 0) {
        io_close(&target->fd);
        return error_set(error, ERROR_NOT_FOUND, "There is no process %d. Name one that runs.",
                         pid);
    }
    target->owner = status.st_uid;
    if (user == 0 || (target->owner == user && belongs_to(target, user)))
        return true;
    io_close(&target->fd);
    return error_set(error, ERROR_DENIED,
                     "Process %d is another user's, or is privileged. Name one of your own.", pid);
}

/* In our own namespace; less than 1 if it has ended, is not in there, or `pidfd` is none. */
static pid_t pid_behind(int pidfd)
{
    char path[TEXT_SIZE], head[HEAD_SIZE];
    uid_t unused;

    snprintf(path, sizeof(path), "/proc/self/fdinfo/%d", pidfd);

    const char *line = read_head(AT_FDCWD, path, head, &unused) ? strstr(head, "\nPid:") : NULL;

    return line ? (pid_t)strtol(line + strlen("\nPid:"), NULL, 10) : 0;
}

bool target_open_pidfd(struct target *target, int pidfd, uid_t user, struct error *error)
{
    pid_t pid = pid_behind(pidfd);

    target->fd = -1;
    if (pid > 0 && !target_open(target, pid, user, error))
        return false;
    /* If it still has that pid, the directory is its own and no successor's. */
    if (pid > 0 && pid_behind(pidfd) == pid)
        return true;
    io_close(&target->fd);
    return error_set(error, ERROR_NOT_FOUND, "The descriptor names no process that profd can see.");
}

enum target_state target_check(const struct target *target)
{
    struct stat status;
    bool same_owner = fstat(target->fd, &status) == 0 && status.st_uid == target->owner;

    /* A process that has gone seems to be root's, so its presence is asked last. */
    if (faccessat(target->fd, "stat", F_OK, 0) < 0)
        return TARGET_ENDED;
    return same_owner ? TARGET_SAME : TARGET_NEW_OWNER;
}
