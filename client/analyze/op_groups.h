/* The results of msprof op as groups, so that they compare as captures do. */
#pragma once

#include "client/analyze/groups.h"
#include "client/base/text_list.h"

enum op_source {
    OP_SOURCE_NONE,
    OP_SOURCE_BOARD,
    OP_SOURCE_SIMULATOR,
};

struct op_groups {
    enum op_source source;
    struct group_list kernels; /* a member for each launch */
    struct group_list pipes;   /* likewise: the busy time of a kernel's pipe, on an average core */
    struct text_list problems;
    size_t unreadable;
    bool simulated;
};

/* Of the results at or under a directory, which may hold none. `pattern` chooses kernels. */
struct op_groups op_groups_read(const char *directory, const char *pattern);
void op_groups_free(struct op_groups *groups);
