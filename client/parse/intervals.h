/* Stretches of time, and lists of them that are in order and do not touch. */
#pragma once

#include "client/base/array.h"

#include <stdbool.h>

struct interval {
    int64_t start;
    int64_t end;
};

struct interval_list ARRAY_OF(struct interval);

#define ALL_TIME ((struct interval){INT64_MIN, INT64_MAX})

/* Both ends count, so an instant can touch it too. */
static inline bool interval_touches(struct interval interval, int64_t start, int64_t end)
{
    return end >= interval.start && start <= interval.end;
}

/* Begin with {INT64_MAX, 0}. */
static inline void interval_widen(struct interval *interval, int64_t start, int64_t end)
{
    interval->start = MIN_OF(interval->start, start);
    interval->end = MAX_OF(interval->end, end);
}

/* Intervals must come in order of start. Those that touch become one. */
void intervals_unite(struct interval_list *list, int64_t start, int64_t end);

/* Appends to `rest` what `taken` leaves of `whole`. */
void intervals_subtract(struct interval_list *rest, const struct interval_list *whole,
                        const struct interval_list *taken);

/* How much of [from, to] the intervals cover. */
int64_t intervals_within(const struct interval_list *list, int64_t from, int64_t to);
