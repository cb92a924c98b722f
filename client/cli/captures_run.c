#include "client/base/progress.h"
#include "client/base/workers.h"
#include "client/cli/captures.h"
#include "common/io.h"
#include "common/log.h"
#include "common/xalloc.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

/* What a large export may need. */
#define MEMORY_PER_CAPTURE (1024 * MIB)
#define READ_SIZE (4 * KIB)

struct child {
    const char *path;
    pid_t pid; /* 0 once it has ended */
    char *lines;
    size_t size;
    int start_error;
    int wait_status;
};

struct batch {
    struct child *children;
    struct pollfd *outputs;
    size_t count;
    size_t started;
    size_t ended;
    capture_action *action;
    const struct options *options;
};

static size_t parallel_limit(void)
{
    size_t memory = (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE);

    return MAX_OF(MIN_OF(workers_available(), memory / MEMORY_PER_CAPTURE), 1);
}

static void start_child(struct batch *batch)
{
    size_t index = batch->started++;
    struct child *child = &batch->children[index];
    int ends[2] = {-1, -1};

    fflush(NULL);
    child->pid = pipe2(ends, O_CLOEXEC) == 0 ? fork() : -1;
    if (child->pid == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        dup2(ends[1], STDOUT_FILENO);
        progress_silence();
        _exit(batch->action(child->path, batch->options));
    }
    if (child->pid < 0) {
        child->start_error = errno;
        child->pid = 0;
        batch->ended++;
        io_close(&ends[0]);
    }
    io_close(&ends[1]);
    batch->outputs[index] = (struct pollfd){.fd = ends[0], .events = POLLIN};
}

static void read_child(struct batch *batch, size_t index)
{
    struct child *child = &batch->children[index];

    child->lines = xreallocarray(child->lines, child->size + READ_SIZE, 1);

    ssize_t count = read(batch->outputs[index].fd, child->lines + child->size, READ_SIZE);

    if (count > 0) {
        child->size += (size_t)count;
    } else if (count == 0 || errno != EINTR) {
        io_close(&batch->outputs[index].fd);
        while (waitpid(child->pid, &child->wait_status, 0) < 0 && errno == EINTR)
            continue;
        child->pid = 0;
        batch->ended++;
    }
}

/* Returns when at least one child has ended. No thread may run while the next one is forked. */
static void await_child(struct batch *batch, size_t first)
{
    struct progress progress;
    size_t before = batch->ended;

    progress_start(&progress, "Captures", batch->count, NULL);
    progress.done = before;
    while (batch->ended == before && before < batch->started) {
        if (poll(batch->outputs + first, batch->started - first, -1) <= 0)
            continue;
        for (size_t i = first; i < batch->started; i++) {
            if (batch->outputs[i].revents)
                read_child(batch, i);
        }
    }
    progress_stop(&progress);
}

static int report_child(struct child *child)
{
    io_write_all(STDOUT_FILENO, child->lines, child->size);
    free(child->lines);
    if (child->start_error)
        log_error("Cannot start a process for %s: %s.", child->path, strerror(child->start_error));
    else if (WIFSIGNALED(child->wait_status))
        log_error("The process for %s ended early: %s.", child->path,
                  strsignal(WTERMSIG(child->wait_status)));
    else if (WEXITSTATUS(child->wait_status) == 0 ||
             WEXITSTATUS(child->wait_status) == EXIT_INCOMPLETE)
        return WEXITSTATUS(child->wait_status);
    return EXIT_OTHER;
}

int captures_run(char *const *paths, size_t count, capture_action *action,
                 const struct options *options)
{
    /* A file size limit then fails the write, which is reported, instead of ending the process. */
    signal(SIGXFSZ, SIG_IGN);
    if (count == 1)
        return action(paths[0], options);

    struct batch batch = {.children = xcalloc(count, sizeof(struct child)),
                          .outputs = xcalloc(count, sizeof(struct pollfd)),
                          .count = count,
                          .action = action,
                          .options = options};
    size_t limit = parallel_limit(), failed = 0;
    int worst = 0;

    for (size_t i = 0; i < count; i++)
        batch.children[i].path = paths[i];
    for (size_t reported = 0; reported < count;) {
        while (batch.started < count && batch.started - batch.ended < limit)
            start_child(&batch);
        await_child(&batch, reported);
        for (; reported < batch.started && !batch.children[reported].pid; reported++) {
            int status = report_child(&batch.children[reported]);

            failed += status == EXIT_OTHER;
            worst = MAX_OF(worst, status);
        }
    }
    if (failed)
        log_error("%zu of %zu captures failed; the lines above say why.", failed, count);
    free(batch.outputs);
    free(batch.children);
    return worst;
}
