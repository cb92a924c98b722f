#include "client/cli/captures.h"

#include "common/log.h"
#include "common/text.h"
#include "common/xalloc.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

enum {
    /* A cluster's directory may hold one for each host, and that one for each rank. */
    SEARCH_DEPTH = 3,
    REMOVE_DESCRIPTORS = 8,
};

static void paths_add(struct paths *paths, char *path)
{
    paths->items = xreallocarray(paths->items, paths->count + 1, sizeof(char *));
    paths->items[paths->count++] = path;
}

void paths_free(struct paths *paths)
{
    for (size_t i = 0; i < paths->count; i++)
        free(paths->items[i]);
    free(paths->items);
}

const char *captures_last_name(const char *path)
{
    const char *slash = strrchr(path, '/');

    return slash && slash[1] ? slash + 1 : path;
}

/* In the order of their names. False with errno set. */
static bool list_directories(const char *parent, struct paths *found)
{
    struct dirent **entries;
    int count = scandir(parent, &entries, NULL, versionsort);

    for (int i = 0; i < count; i++) {
        char *path = xasprintf("%s/%s", parent, entries[i]->d_name);
        struct stat status;

        if (entries[i]->d_name[0] != '.' && stat(path, &status) == 0 && S_ISDIR(status.st_mode))
            paths_add(found, path);
        else
            free(path);
        free(entries[i]);
    }
    if (count >= 0)
        free(entries);
    return count >= 0;
}

static bool is_source(const char *path)
{
    return fnmatch("@(host|device_+([0-9]))", captures_last_name(path), FNM_EXTMATCH) == 0;
}

/* A directory below the top that only has a capture's name counts too, so that its fault is
 * reported. */
static bool search(const char *path, unsigned depth, struct paths *captures)
{
    struct paths inner = {0};
    bool listed = list_directories(path, &inner);
    bool is_capture = false;
    size_t before = captures->count;

    for (size_t i = 0; i < inner.count; i++)
        is_capture |= is_source(inner.items[i]);
    for (size_t i = 0; i < inner.count && !is_capture && depth < SEARCH_DEPTH; i++)
        search(inner.items[i], depth + 1, captures);
    if (is_capture ||
        (depth && captures->count == before && text_starts_with(captures_last_name(path), "PROF_")))
        paths_add(captures, xstrdup(path));
    paths_free(&inner);
    return listed;
}

bool captures_find(const char *output, const char *argument, struct paths *captures,
                   struct error *error)
{
    char *top = realpath(output, NULL);
    bool listed = top && search(top, 0, captures);
    int cause = errno;
    bool inside = top && is_source(top);

    free(top);
    if (!listed)
        return error_set(error, ERROR_INVALID,
                         "Argument %s: cannot read %s: %s. Name a PROF directory or its parent.",
                         argument, output, strerror(cause));
    return captures->count ||
           error_set(error, ERROR_NOT_FOUND, "Failed to find profiling data in %s. Set %s to %s.",
                     output, argument,
                     inside ? "the PROF directory above it"
                            : "a PROF directory, which holds host/ or device_<n>/, or its parent");
}

int captures_command(const struct options *options, capture_action *action)
{
    struct paths captures = {0};
    struct error error;
    int status = EXIT_OTHER;

    if (captures_find(options->output, "--output", &captures, &error)) {
        log_info("Start profiling....");
        status = captures_run(captures.items, captures.count, action, options);
    } else {
        log_error("%s", error.text);
    }
    if (status != EXIT_OTHER)
        captures_log_finished(captures.items, captures.count);
    paths_free(&captures);
    return status;
}

int captures_fail(const struct error *error)
{
    log_error("%s", error->text);
    return EXIT_OTHER;
}

void captures_log_start(const char *stage, const char *path)
{
    log_info("Start %s data in %s.", stage, captures_last_name(path));
}

void captures_log_done(const char *stage, const char *path)
{
    log_info("%c%s all data in %s done.", toupper((unsigned char)stage[0]), stage + 1,
             captures_last_name(path));
}

void captures_log_finished(char *const *paths, size_t count)
{
    log_info("Profiling finished.");
    for (size_t i = 0; i < count; i++)
        log_info("Process profiling data complete. Data is saved in %s", paths[i]);
}

static int remove_entry(const char *path, const struct stat *status UNUSED, int type UNUSED,
                        struct FTW *walk UNUSED)
{
    return remove(path);
}

bool captures_clear(const char *path, struct error *error)
{
    struct paths inner = {0};
    bool cleared = list_directories(path, &inner) || error_errno(error, "Cannot read %s", path);

    for (size_t i = 0; cleared && i < inner.count; i++) {
        char *sqlite = xasprintf("%s/sqlite", inner.items[i]);

        if (is_source(inner.items[i]) &&
            nftw(sqlite, remove_entry, REMOVE_DESCRIPTORS, FTW_DEPTH | FTW_PHYS) != 0)
            cleared = errno == ENOENT || error_errno(error, "Cannot remove %s", sqlite);
        free(sqlite);
    }
    paths_free(&inner);
    return cleared;
}
