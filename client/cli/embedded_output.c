#include "client/cli/embedded_output.h"

#include "client/collect/results.h"
#include "common/io.h"
#include "common/log.h"
#include "common/path.h"
#include "common/xalloc.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Takes `path` over. */
static char *if_writable(char *path, struct error *error)
{
    if (!path || (path_make_directories(path, IO_DIRECTORY_MODE) && access(path, W_OK | X_OK) == 0))
        return path;
    error_format(error, ERROR_SYSTEM, "Cannot write results to %s: %s. Choose another output.",
                 path, strerror(errno == EEXIST ? ENOTDIR : errno));
    free(path);
    return NULL;
}

/* As with the vendor, only acl.json puts results beside the program, also as a last resort. */
static char *choose(const Profd__OwnJob *job, const char *given, struct error *error)
{
    bool acl_json = job->origin == PROFD__ORIGIN__ORIGIN_ACL_JSON;
    char *path = given ? if_writable(results_expand(given, (pid_t)job->pid, error), error) : NULL;
    struct error ignored;

    if (path || (given && !acl_json))
        return path;
    path = if_writable(results_default(acl_json ? job->program : NULL), given ? &ignored : error);
    if (path && given)
        log_warning("%s This time they go to %s.", error->text, path);
    return path;
}

char *embedded_output_choose(const Profd__OwnJob *job, const char *given, struct error *error)
{
    char *path = choose(job, given, error);

    if (!path)
        return NULL;
    char *pattern = xcalloc(strlen(path) + 1, 2);
    for (char *from = path, *to = pattern; *from; from++) {
        *to++ = *from;
        if (*from == '%')
            *to++ = '%';
    }
    free(path);
    return pattern;
}
