/* Tells quickly how many operators belong to a stretch of time, and how long they ran. */
#pragma once

#include "client/analyze/groups.h"

struct ledger_entry {
    uint64_t account;
    int64_t time;
    int64_t running_total;
};

struct ledger ARRAY_OF(struct ledger_entry);

/* Of the operators whose name or type matches. The caller frees it with array_free. */
struct ledger ledger_of(const struct capture *capture, const char *pattern);

/* Adds to the group's contents what started on a device between two of its times. */
void ledger_add_run(const struct ledger *ledger, int device, struct interval range,
                    struct group *group);

/*
 * Adds what a thread launched between two of the host's times. A thread that never launches leaves
 * that to others, as PyTorch's does, and is given what any thread launched.
 */
void ledger_add_launched(const struct ledger *ledger, uint32_t thread, struct interval range,
                         struct group *group);
