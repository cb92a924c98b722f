/* The search of a tree of OPPROF directories, ours or the vendor's, for what kernels left in it. */
#pragma once

#include "common/error.h"

/* The format of a warning, for the text of a search's error. */
#define OPPROF_PART_LEFT_OUT "A part of the tree is left out. %s"

/*
 * Offers `root` and the directories under it to `take`, in order of device, kernel and launch. What
 * it takes is not searched further. Each path is `root`, then a slash and a name for each level.
 * False if a directory cannot be read; the others have been searched all the same. The error is
 * ERROR_INCOMPLETE if only links lead to such directories.
 */
bool opprof_search(const char *root, bool (*take)(void *context, const char *directory),
                   void *context, struct error *error);

/* The kernel directory of a dump that was found, such as add/0; empty for `root`. To be freed. */
char *opprof_kernel_place(const char *root, const char *dump);
