#include "client/op/opprof_directory.h"

#include "common/clock.h"
#include "common/io.h"
#include "common/log.h"
#include "common/text.h"
#include "common/xalloc.h"

#include <dirent.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* No kernel's directory begins with a dot. */
#define LIFTING ".lifting"

enum {
    LETTER_COUNT = 16,
};

/* In a sticky parent, such as /tmp, nobody can replace what is another's. */
static bool is_shared(const char *path, bool is_parent)
{
    struct stat status;

    return stat(path, &status) == 0 &&
           ((status.st_uid != geteuid() && status.st_uid != 0) ||
            ((status.st_mode & (S_IWGRP | S_IWOTH)) && !(is_parent && (status.st_mode & S_ISVTX))));
}

void opprof_warn_if_shared(const char *option, const char *path)
{
    char *real = realpath(path, NULL);
    const char *shared = real;

    if (real && !is_shared(real, false)) {
        const char *parent = dirname(real);

        shared = is_shared(parent, true) ? parent : NULL;
    }
    if (shared)
        log_warning("Other users can write to %s, so they could change what %s names. Make it your "
                    "own, and run chmod go-w on it.",
                    shared, option);
    free(real);
}

char *opprof_create(const char *parent, struct error *error)
{
    char stamp[CLOCK_STAMP_SIZE], letters[LETTER_COUNT + 1];

    clock_format_stamp(time(NULL), stamp);
    text_random_letters(letters, sizeof(letters), 'Z');

    char *path = xasprintf("%s/OPPROF_%s_%s", parent, stamp, letters);

    if (mkdir(path, IO_DIRECTORY_MODE) == 0)
        return path;
    error_format_errno(error, "Cannot make %s", path);
    free(path);
    return NULL;
}

bool opprof_open_output(const char *output, struct results *results, struct error *error)
{
    char *expanded = results_expand(output ? output : ".", getpid(), error);
    bool opened = expanded && results_open(results, expanded, error);

    if (opened)
        opprof_warn_if_shared("--output", results->path);
    free(expanded);
    return opened;
}

char *opprof_create_for_output(const char *output, struct error *error)
{
    struct results results;

    if (!opprof_open_output(output, &results, error))
        return NULL;
    char *path = opprof_create(results.path, error);
    results_close(&results);
    return path;
}

/* By way of another name, since an entry may be called what one of its parents is. */
bool opprof_lift(const char *root, const char *inner, struct error *error)
{
    char *aside = xasprintf("%s/" LIFTING, root);
    char *parent = xstrdup(inner);
    DIR *entries = rename(inner, aside) == 0 ? opendir(aside) : NULL;
    bool lifted = entries != NULL;

    while (lifted && strlen(dirname(parent)) > strlen(root) && rmdir(parent) == 0)
        continue;
    for (const struct dirent *entry; lifted && (entry = readdir(entries));) {
        char *target = xasprintf("%s/%s", root, entry->d_name);

        lifted = text_equal(entry->d_name, ".") || text_equal(entry->d_name, "..") ||
                 renameat(dirfd(entries), entry->d_name, AT_FDCWD, target) == 0;
        free(target);
    }
    if (!lifted)
        error_format_errno(error, "Cannot move the results in %s into place", root);
    if (entries)
        closedir(entries);
    rmdir(aside);
    free(parent);
    free(aside);
    return lifted;
}
