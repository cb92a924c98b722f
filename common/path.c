#include "common/path.h"

#include "common/text.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

bool path_absolute(const char *path, char out[PATH_MAX], struct error *error)
{
    char here[PATH_MAX] = "";

    if (path[0] != '/' && !getcwd(here, sizeof(here)))
        return error_errno(error, "Cannot find the working directory");
    return snprintf(out, PATH_MAX, "%s%s%s", here, here[0] ? "/" : "", path) < PATH_MAX ||
           error_set(error, ERROR_INVALID, "The path is too long: %s", path);
}

bool path_make_directories(const char *path, mode_t mode)
{
    char partial[PATH_MAX];
    struct stat status;

    if (!text_copy(partial, sizeof(partial), path)) {
        errno = ENAMETOOLONG;
        return false;
    }
    for (char *end = partial; *end;) {
        end = strchrnul(end + 1, '/');
        char kept = *end;

        *end = '\0';
        if (stat(partial, &status) < 0 && mkdir(partial, mode) < 0 && errno != EEXIST)
            return false;
        *end = kept;
    }
    return true;
}

static bool is_program(const char *path)
{
    struct stat status;

    if (stat(path, &status) < 0)
        return false;
    errno = S_ISDIR(status.st_mode) ? EISDIR : EACCES;
    return S_ISREG(status.st_mode) && access(path, X_OK) == 0;
}

bool path_find_program(const char *name, const char *directories, char out[PATH_MAX])
{
    if (strchr(name, '/')) {
        errno = ENAMETOOLONG;
        return text_copy(out, PATH_MAX, name) && is_program(out);
    }
    for (const char *at = directories;; at++) {
        int length = (int)strcspn(at, ":");

        /* An empty entry is the working directory. */
        snprintf(out, PATH_MAX, "%.*s/%s", length ? length : 1, length ? at : ".", name);
        if (is_program(out))
            return true;
        at += length;
        if (*at == '\0')
            break;
    }
    errno = ENOENT;
    return false;
}

const char *path_last_name(const char *path)
{
    const char *slash = strrchr(path, '/');

    return slash && slash[1] ? slash + 1 : path;
}
