/* One run of msprof diff: command_diff.c reads and judges, diff_print.c shows the result. */
#pragma once

#include "client/analyze/comparison.h"
#include "client/analyze/op_groups.h"
#include "client/cli/survey.h"

/* Captures, or else results of msprof op, whose verdict then stands in `survey` as one capture's.
 */
struct diff_side {
    const char *label; /* "A" or "B" */
    const char *directory;
    struct survey survey;
    struct group_list groups;
    struct op_groups op;
};

struct diff {
    struct diff_side a, b;
    struct comparison main;
    struct comparison pipes;           /* they explain a kernel's change, and never fail the gate */
    double limit;                      /* percent; NAN without --fail-above */
    const struct difference *offender; /* the one furthest beyond it */
};

static inline const struct group_list *diff_groups(const struct diff_side *side)
{
    return side->op.source ? &side->op.kernels : &side->groups;
}

void diff_print(const struct diff *diff, size_t rows);
void diff_print_json(const struct diff *diff, size_t rows);

/* "captures", "board" or "simulator". */
const char *diff_kind(const struct diff_side *side);
