#include "common/install_path.h"

#include "common/text.h"

#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

bool install_path_from(const char *file, const char *relative, char path[PATH_MAX],
                       struct error *error)
{
    char copy[PATH_MAX];

    if (file[0] != '/' || !text_copy(copy, sizeof(copy), file))
        return error_set(error, ERROR_NOT_FOUND, "Cannot tell where msprof is installed.");
    snprintf(path, PATH_MAX, "%s/%s", dirname(dirname(copy)), relative);
    return access(path, F_OK) == 0 ||
           error_errno(error, "The installation is incomplete; run make again. %s", path);
}

bool install_path(const char *relative, char path[PATH_MAX], struct error *error)
{
    char program[PATH_MAX] = "";

    if (readlink("/proc/self/exe", program, sizeof(program) - 1) < 0)
        return error_errno(error, "Cannot find this program through /proc/self/exe");
    return install_path_from(program, relative, path, error);
}
