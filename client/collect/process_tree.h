#pragma once

#include <sys/types.h>

#define PROCESS_TREE_ANY_GROUP ((pid_t)-1)

/*
 * Signals `root` and those of its descendants that are in the process group `group`. That is whom
 * a terminal would reach; a shell wrapper passes nothing on.
 */
void process_tree_signal(pid_t root, int signal, pid_t group);
