/* The part of a capture that is exported, in epoch nanoseconds. Both ends belong to it. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct window {
    int64_t from;
    int64_t to;
};

#define WINDOW_ALL ((struct window){INT64_MIN, INT64_MAX})

/* Whether an interval, or with equal ends an instant, touches the window. */
static inline bool window_covers(struct window window, int64_t start, int64_t end)
{
    return end >= window.from && start <= window.to;
}
