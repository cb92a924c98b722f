#include "client/op/simulator/live_logs.h"

#include "client/op/result_file.h"
#include "client/op/simulator/log_files.h"
#include "common/io.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

/* The next log in the listing that is not empty, or NULL. */
static const char *next_log(DIR *listing)
{
    struct stat status;

    for (struct dirent *entry; (entry = readdir(listing));)
        if ((strstr(entry->d_name, "dump") || log_files_is_parsed(entry->d_name)) &&
            fstatat(dirfd(listing), entry->d_name, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
            S_ISREG(status.st_mode) && status.st_size)
            return entry->d_name;
    return NULL;
}

bool live_logs_take(const char *directory, const char *dump, bool all, struct error *error)
{
    DIR *listing = opendir(directory);
    bool taken = listing || error_errno(error, "Cannot read the simulator's logs in %s", directory);

    for (const char *name; taken && (name = next_log(listing));) {
        int fd = openat(dirfd(listing), name, O_RDWR | O_CLOEXEC | O_NOFOLLOW);
        bool wanted = dump && (all || log_files_is_parsed(name));

        taken =
            (fd >= 0 || error_errno(error, "Cannot open %s/%s", directory, name)) &&
            (!wanted || result_copy(fd, dump, name, error)) &&
            (ftruncate(fd, 0) == 0 || error_errno(error, "Cannot empty %s/%s", directory, name));
        io_close(&fd);
    }
    if (listing)
        closedir(listing);
    return taken;
}

bool live_logs_clear(const char *directory, struct error *error)
{
    return live_logs_take(directory, NULL, false, error);
}

void live_logs_remove(const char *dump)
{
    DIR *listing = opendir(dump);

    if (!listing)
        return;
    for (const char *name; (name = next_log(listing));)
        unlinkat(dirfd(listing), name, 0);
    closedir(listing);
}
