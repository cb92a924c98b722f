/* --aic-metrics=TimelineDetail: a launch that was measured on the board runs again on a simulator.
 */
#pragma once

#include "client/cli/op_options.h"
#include "client/collect/environment.h"

/* Without the metric, none of this does anything. */
struct op_timeline {
    const struct op_options *options;
    bool stopped; /* by a signal: no further launch is simulated */
};

void op_timeline_prepare(const struct op_timeline *timeline, struct environment *environment);

/* Adds simulator/ to a kernel directory, from the launch that is saved in its dump. */
bool op_timeline_add(struct op_timeline *timeline, const char *directory, bool is_one_of_many,
                     struct error *error);

/* Removes the saved launch, as adding does: it holds the application's data. */
void op_timeline_discard(const char *directory);
