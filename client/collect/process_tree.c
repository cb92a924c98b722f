#include "client/collect/process_tree.h"

#include "client/base/array.h"
#include "common/io.h"
#include "common/text.h"

#include <dirent.h>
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

static void add_process(struct family *everyone, int proc_fd, pid_t pid)
{
    char path[NAME_MAX];

    snprintf(path, sizeof(path), "%d/stat", pid);
    char *line = io_read_file(proc_fd, path, PATH_MAX, NULL, &(struct error){0});
    char *fields = line ? strrchr(line, ')') : NULL;

    if (fields && strlen(fields) > strlen(") S ")) {
        pid_t parent = (pid_t)strtol(fields + strlen(") S "), &fields, 10);

        *array_push(everyone) = (struct relative){pid, parent, (pid_t)strtol(fields, NULL, 10)};
    }
    free(line);
}

void process_tree_signal(pid_t root, int signal, pid_t group)
{
    struct family everyone = {0};
    struct family tree = {0};
    DIR *proc = opendir("/proc");
    uint64_t pid;

    for (const struct dirent *entry; proc && (entry = readdir(proc));) {
        if (text_to_u64(entry->d_name, &pid))
            add_process(&everyone, dirfd(proc), (pid_t)pid);
    }
    if (proc)
        closedir(proc);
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
