/* How much of the difference between two series of durations may be chance. */
#pragma once

#include "client/analyze/groups.h"

/* Percent of the first series. */
struct shift {
    double steady; /* the change that most of the runs share */
    double noise;
};

/* Neither group may be empty. */
struct shift noise_measure(const struct group *before, const struct group *after);

/*
 * For a change in only some of the runs, such as those of one shape. The noise is infinite unless
 * both groups have as many runs, on the AI Cores, and enough of them.
 */
struct shift noise_measure_pairs(const struct group *before, const struct group *after);

/* The percent by which two captures of the same work differ, however many runs each holds. */
double noise_floor(enum timing timing);
