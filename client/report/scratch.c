#include "client/report/scratch.h"

#include "client/base/folders.h"
#include "common/io.h"
#include "common/xalloc.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

/* It keeps its signals blocked, since Ctrl+C reaches the whole process group. */
static void start_sweeper(struct scratch *scratch)
{
    int ends[2];
    sigset_t all, before;
    char nothing;

    if (pipe2(ends, O_CLOEXEC) != 0)
        return;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    scratch->sweeper = fork();
    if (scratch->sweeper == 0) {
        close(ends[1]);
        _exit(read(ends[0], &nothing, 1) != 0 || !folder_remove(scratch->path));
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    close(ends[0]);
    scratch->lifeline = ends[1];
}

bool scratch_make(struct scratch *scratch, const char *parent, struct error *error)
{
    *scratch =
        (struct scratch){.path = xasprintf("%s/.msprof-report-XXXXXX", parent), .lifeline = -1};
    if (!mkdtemp(scratch->path)) {
        error_format_errno(error, "Cannot make a directory in %s", parent);
        free(scratch->path);
        scratch->path = NULL;
        return false;
    }
    start_sweeper(scratch);
    return true;
}

void scratch_drop(struct scratch *scratch)
{
    if (scratch->path)
        folder_remove(scratch->path);
    if (scratch->sweeper > 0) {
        kill(scratch->sweeper, SIGKILL);
        TEMP_FAILURE_RETRY(waitpid(scratch->sweeper, NULL, 0));
    }
    io_close(&scratch->lifeline);
    free(scratch->path);
}
