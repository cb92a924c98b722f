/* Times for people, and sums of times that damaged records cannot overflow. */
#pragma once

#include "client/parse/timebase.h"
#include "common/macros.h"

#include <math.h>

struct phrase {
    char text[40];
};

/* Three or four digits and a unit, such as "12.3 ms". */
struct phrase duration_phrase(double ns);

/* Lasts until the end of the statement. */
#define DURATION(ns) (duration_phrase((double)(ns)).text)

static inline const char *plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

static inline double percent_of(double part, double whole)
{
    return whole > 0 ? PERCENT * part / whole : 0;
}

static inline int64_t time_round(double ns)
{
    return llround(fmax(fmin(ns, (double)TIME_LIMIT), -(double)TIME_LIMIT));
}

static inline int64_t time_sum(int64_t total, int64_t more)
{
    return more > TIME_LIMIT - total ? TIME_LIMIT : total + more;
}
