/* From the options to what the parser of the simulator's logs is asked for. */
#pragma once

#include "client/cli/op_options.h"
#include "client/op/simulator/results.h"

static inline struct results_request op_simulator_wishes(const struct op_options *op)
{
    return (struct results_request){
        .with_flags = !op->simulator_metrics ||
                      op->simulator_metrics & OP_OPTION_SIMULATOR_RESOURCE_CONFLICT_RATIO,
        .throughput = op->simulator_metrics & OP_OPTION_SIMULATOR_PM_SAMPLING ? THROUGHPUT_WANTED
                                                                              : THROUGHPUT_UNWANTED,
        .core_ids = op->core_ids,
    };
}
