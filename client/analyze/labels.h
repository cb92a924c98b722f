/* What to call an operator, also at level 0, where the capture gives only its name. */
#pragma once

#include "client/parse/operator_rows.h"
#include "common/ascend/enums.h"

/* The texts are the capture's, or static. */
struct label {
    const char *name; /* a collective's has no serial number */
    const char *type;
    const char *core; /* AI_CORE, AI_CPU, COMMUNICATION ... */
};

/* `row` is the one that `rows` gave last. */
struct label label_of_row(const struct operator_rows *rows, const struct operator_row *row);

/* The task must be an operator. */
struct label label_of_task(const struct capture *capture, const struct task *task);

/* Text that a name holds, in any case; or, with *, ? or [, a pattern for all of it. NULL is any. */
bool label_matches(const char *pattern, const char *name);

static inline bool label_chosen(const char *pattern, struct label label)
{
    return label_matches(pattern, label.name) || label_matches(pattern, label.type);
}

static inline bool label_runs_on(struct label label, enum op_task_type core)
{
    return strcmp(label.core, ascend_enum_name(ASCEND_OP_TASK_TYPE, core)) == 0;
}
