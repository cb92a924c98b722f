#include "client/collect/process_tree.h"

#include "client/base/array.h"
#include "common/io.h"
#include "hal/host/procfs.h"

#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

struct relative {
    pid_t pid;
    pid_t parent;
    pid_t group;
};

struct family ARRAY_OF(struct relative);

static bool add_process(void *context, pid_t pid)
{
    struct family *everyone = context;
    char path[NAME_MAX];

    snprintf(path, sizeof(path), "/proc/%d/stat", pid);
    char *line = io_read_file(AT_FDCWD, path, PATH_MAX, NULL, &(struct error){0});
    char *fields = line ? strrchr(line, ')') : NULL;

    if (fields && strlen(fields) > strlen(") S ")) {
        pid_t parent = (pid_t)strtol(fields + strlen(") S "), &fields, 10);

        *array_push(everyone) = (struct relative){pid, parent, (pid_t)strtol(fields, NULL, 10)};
    }
    free(line);
    return true;
}

void process_tree_signal(pid_t root, int signal, pid_t group)
{
    struct family everyone = {0};
    struct family tree = {0};

    procfs_each_id(AT_FDCWD, "/proc", add_process, &everyone);
    *array_push(&tree) = (struct relative){root, 0, group};
    for (size_t next = 0; next < tree.count && tree.count <= everyone.count; next++) {
        array_each (process, &everyone) {
            if (process->parent == tree.items[next].pid)
                *array_push(&tree) = *process;
        }
    }
    array_each (process, &tree) {
        if (group == PROCESS_TREE_ANY_GROUP || process->group == group)
            kill(process->pid, signal);
    }
    array_free(&tree);
    array_free(&everyone);
}
