/* Numbers that are the same in every run. */
#pragma once

#include <stdint.h>

static inline uint64_t next_random(void)
{
    static uint64_t state = 1;

    state = state * 6364136223846793005U + 1442695040888963407U;
    return state ^ state >> 32;
}

/* Of any magnitude and either sign. */
static inline int64_t random_integer(void)
{
    int64_t bits = (int64_t)next_random();

    return bits >> next_random() % 64;
}
