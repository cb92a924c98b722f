#include "client/cli/captures.h"

#include "client/base/folders.h"
#include "common/log.h"
#include "common/path.h"
#include "common/text.h"
#include "common/xalloc.h"

#include <ctype.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    /* A cluster's directory may hold one for each host, and that one for each rank. */
    SEARCH_DEPTH = 3,
};

static bool is_source(const char *path)
{
    return fnmatch("@(host|device_+([0-9]))", path_last_name(path), FNM_EXTMATCH) == 0;
}

/* A directory below the top that only has a capture's name counts too, so that its fault is
 * reported. */
static bool search(const char *path, unsigned depth, struct text_list *captures)
{
    struct text_list inner = {0};
    bool listed = folders_list(path, &inner);
    int cause = errno;
    bool is_capture = false;
    size_t before = captures->count;

    for (size_t i = 0; i < inner.count; i++)
        is_capture |= is_source(inner.items[i]);
    for (size_t i = 0; i < inner.count && !is_capture && depth < SEARCH_DEPTH; i++)
        search(inner.items[i], depth + 1, captures);
    if (is_capture ||
        (depth && captures->count == before && text_starts_with(path_last_name(path), "PROF_")))
        *array_push(captures) = xstrdup(path);
    else if (!listed && depth)
        log_warning("Cannot read the directory %s: %s. Any capture in it is left out.", path,
                    strerror(cause));
    text_list_free(&inner);
    return listed;
}

bool captures_find(const char *output, const char *argument, struct text_list *captures,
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
    struct text_list captures = {0};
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
    text_list_free(&captures);
    return status;
}

int captures_fail(const struct error *error)
{
    log_error("%s", error->text);
    return EXIT_OTHER;
}

void captures_log_start(const char *stage, const char *path)
{
    log_info("Start %s data in %s.", stage, path_last_name(path));
}

void captures_log_done(const char *stage, const char *path)
{
    log_info("%c%s all data in %s done.", toupper((unsigned char)stage[0]), stage + 1,
             path_last_name(path));
}

void captures_log_finished(char *const *paths, size_t count)
{
    log_info("Profiling finished.");
    for (size_t i = 0; i < count; i++)
        log_info("Process profiling data complete. Data is saved in %s", paths[i]);
}

bool captures_clear(const char *path, struct error *error)
{
    struct text_list inner = {0};
    bool cleared = folders_list(path, &inner) || error_errno(error, "Cannot read %s", path);

    for (size_t i = 0; cleared && i < inner.count; i++) {
        char *sqlite = xasprintf("%s/sqlite", inner.items[i]);

        if (is_source(inner.items[i]) && !folder_remove(sqlite))
            cleared = errno == ENOENT || error_errno(error, "Cannot remove %s", sqlite);
        free(sqlite);
    }
    text_list_free(&inner);
    return cleared;
}
