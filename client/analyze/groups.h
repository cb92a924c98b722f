/* Durations gathered under names, from one capture or several. Times are nanoseconds. */
#pragma once

#include "client/parse/parsed.h"
#include "common/json_writer.h"

/* In the order of the choices of --by. */
enum group_key {
    GROUP_TYPE,
    GROUP_NAME,
    GROUP_SHAPE,
    GROUP_STREAM,
    GROUP_API,
    GROUP_MARKER,
    GROUP_STEP,
    GROUP_MODEL,  /* all steps of a model in one group */
    GROUP_KERNEL, /* this and the next are of msprof op */
    GROUP_PIPE,
};

struct group_kind {
    const char *key;
    const char *name_heading;
    const char *detail_heading;
    const char *needs; /* what to say if there is nothing to group */
    bool nested;       /* members may contain each other, so their sum means nothing */
    bool has_contents; /* members are stretches of time, which hold operators */
};

extern const struct group_kind group_kinds[];

/* What a duration depends on, and so how well it repeats. */
enum timing {
    TIMING_CORES,
    TIMING_WAITS, /* the AI CPU, other ranks, or the host's launches */
    TIMING_HOST,
    TIMING_REPLAY, /* a kernel alone on a card */
    TIMING_EXACT,  /* a simulator */
};

struct duration_list ARRAY_OF(int64_t);

struct group {
    char *name;
    char *detail;
    struct duration_list durations; /* as they happened, one device or capture after the other */
    enum timing timing;
    int64_t total;
    int64_t shortest; /* this and the next two are set by groups_finish */
    int64_t median;
    int64_t longest;

    uint64_t operators; /* in a marker range or step */
    int64_t operator_time;
    int64_t idle; /* of a step */
};

/* Starts as {.key = key, .pattern = pattern}; the pattern is label_matches's. */
struct group_list {
    enum group_key key;
    const char *pattern;
    struct ARRAY_OF(struct group) groups;
    struct pool names; /* of a name and its detail; the id is the group's row until it is sorted */
    bool filtered;     /* the pattern left something out */
    bool windowed;     /* only a part of a capture was added */
    int64_t whole;     /* what shares are of; the pattern does not change it */
    size_t captures;   /* that had anything of this kind, whatever the pattern */
    size_t helpers;    /* processes whose CPU operators were left out, since others used an NPU */
    bool on_npu;
};

void groups_add(struct group_list *list, const struct parsed *parsed);

/* Puts the largest total first; steps stay in order. Nothing may be added afterwards. */
void groups_finish(struct group_list *list);

/* Both of those, for one capture. */
struct group_list groups_of(const struct parsed *parsed, enum group_key key);

/* A sentence for a list that has no groups. */
const char *groups_why_none(const struct group_list *list);

/* An array of the first `limit` groups. */
void groups_write_json(struct json_writer *json, const char *key, const struct group_list *list,
                       size_t limit);
void groups_free(struct group_list *list);

/* For those that fill a list: the row of a group, which is made if need be, and one more member. */
uint32_t groups_row(struct group_list *list, const char *name, const char *detail);
struct group *groups_count(struct group_list *list, uint32_t row, int64_t duration);

/* The same id for the same name and detail. */
string_id group_identity(struct pool *names, const char *name, const char *detail);

static inline double group_mean(const struct group *group)
{
    return (double)group->total / (double)group->durations.count;
}
