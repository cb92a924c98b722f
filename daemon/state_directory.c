#include "daemon/state_directory.h"

#include "common/io.h"
#include "common/path.h"
#include "common/text.h"
#include "daemon/journal.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    PARENT_MODE = 0755,
    STATE_MODE = 0700,
};

/* Giving away a directory that holds anything else, such as /var/lib, would be a disaster. */
static bool hand_over(int fd, const char *path, const struct privilege *privilege,
                      struct error *error)
{
    struct stat status;

    if (fstat(fd, &status) == 0 && status.st_uid == privilege->uid)
        return true;

    DIR *listing = fdopendir(openat(fd, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC));
    bool ours = listing != NULL;
    for (const struct dirent *entry; ours && (entry = readdir(listing));) {
        if (text_starts_with(entry->d_name, JOURNAL_FILE))
            ours = fstatat(fd, entry->d_name, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
                   S_ISREG(status.st_mode) && status.st_nlink == 1 &&
                   fchownat(fd, entry->d_name, privilege->uid, privilege->gid,
                            AT_SYMLINK_NOFOLLOW) == 0;
        else
            ours = text_equal(entry->d_name, ".") || text_equal(entry->d_name, "..");
    }
    if (listing)
        closedir(listing);
    if (!ours)
        return error_set(error, ERROR_INVALID,
                         "The state directory %s holds other files and is not uid %u's. Name an "
                         "empty one.",
                         path, privilege->uid);
    return (fchmod(fd, STATE_MODE) == 0 && fchown(fd, privilege->uid, privilege->gid) == 0) ||
           error_errno(error, "Cannot hand over the state directory %s", path);
}

bool state_directory_enter(const char *path, const struct privilege *privilege, struct error *error)
{
    /* Stays open for as long as profd runs, since it carries the lock. */
    int fd = -1;

    if (path_make_directories(path, PARENT_MODE))
        fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (fd < 0 || fchdir(fd) < 0)
        error_format_errno(error, "Cannot use the state directory %s", path);
    else if (flock(fd, LOCK_EX | LOCK_NB) < 0)
        error_format(error, ERROR_BUSY, "Another profd uses the state directory %s.", path);
    else if (!privilege->change || hand_over(fd, path, privilege, error))
        return true;
    io_close(&fd);
    return false;
}
