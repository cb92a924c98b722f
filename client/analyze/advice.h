/* What to try, from the rules in rules.c. Times are nanoseconds. */
#pragma once

#include "client/analyze/ranks.h"
#include "client/base/text_list.h"

struct subject;
struct advice_finding;

enum rule_base {
    OF_SPAN,      /* the device's first operator to its last */
    OF_COMPUTING, /* so that a long pause does not hide what is wrong with the kernels */
};

struct rule {
    const char *name; /* stable, for programs */
    const char *title;
    double least_percent; /* the stake from which on it is a finding */
    enum rule_base base;
    /* NULL if the data is there, else how to collect it. May be NULL. */
    const char *(*lacks)(const struct subject *subject);
    /* Sets the stake and the evidence. NULL for the rule that is about all ranks together. */
    void (*check)(const struct subject *subject, struct advice_finding *finding);
    const char *cure;
};

/* Ends with a row that has no name. */
extern const struct rule rules[];

/* One for each rule that fired, from the device where the most is at stake. */
struct advice_finding {
    const struct rule *rule;
    char *capture;
    int device;
    double stake;
    double percent;  /* of that device's span */
    unsigned others; /* further devices on which the rule fired */
    struct text_list evidence;
};

struct advice_gap {
    const struct rule *rule;
    const char *needs;
};

/* Empty when all zeros. */
struct advice {
    struct ARRAY_OF(struct advice_finding) findings; /* the largest stake first */
    struct ARRAY_OF(struct advice_gap) unchecked;
    unsigned devices; /* those that ran anything */
    bool communicates;
};

/* Applies the rules to each device, and keeps nothing of `parsed`. */
void advice_add(struct advice *advice, const struct parsed *parsed);

/* Adds what the comparison of ranks found, and puts the findings in order. */
void advice_finish(struct advice *advice, const struct ranks *compared);

/* Both of those, for one capture. */
struct advice advice_of(const struct parsed *parsed);

/* Adds "findings" and "unchecked" to an open object. */
void advice_put_json(struct json_writer *json, const struct advice *advice);
void advice_free(struct advice *advice);
