/* Two lists of groups set against each other, with noise told from change. Times are nanoseconds.
 */
#pragma once

#include "client/analyze/groups.h"

enum outcome {
    OUTCOME_SAME,
    OUTCOME_UNCLEAR, /* the total moved, but only through a few of the runs */
    OUTCOME_SLOWER,
    OUTCOME_FASTER,
    OUTCOME_MORE_RUNS,
    OUTCOME_FEWER_RUNS,
    OUTCOME_APPEARED,
    OUTCOME_VANISHED,
};

/* For each capture, if a side has several. */
struct amount {
    double count;
    double total;
};

struct difference {
    const char *name; /* this and `detail` are a group's */
    const char *detail;
    struct amount before;
    struct amount after;
    double change; /* percent of the time of one run; NAN if a side has none */
    double noise;  /* percent, either way */
    double steady; /* percent: the change that most runs share */
    enum outcome outcome;
};

struct comparison {
    struct ARRAY_OF(struct difference) rows; /* changes first, each kind by the time that moved */
    size_t changed;
    bool host_changed; /* a time on the host is slower or faster */
    bool has_total;    /* only operators and kernels add up */
    struct difference total;
};

/* The lists must outlive the result. */
struct comparison comparison_make(const struct group_list *before, const struct group_list *after);
void comparison_free(struct comparison *comparison);

const char *outcome_name(enum outcome outcome);

static inline bool difference_exceeds(const struct difference *difference, double percent)
{
    return difference->outcome == OUTCOME_SLOWER && difference->change > percent &&
           difference->steady > percent;
}

void difference_write_json(struct json_writer *json, const char *key,
                           const struct difference *difference);
