/* The peer of `producer append`. Usage: lttng_producer BURSTS */
#define LTTNG_UST_TRACEPOINT_CREATE_PROBES
#define LTTNG_UST_TRACEPOINT_DEFINE
#include "tests/bench/lttng_events.h"

#include "tests/bench/bursts.h"

#include <stdlib.h>

static void trace_one(void)
{
    static const uint64_t words[4];

    lttng_ust_tracepoint(bench, call, words);
}

int main(int argc, char **argv)
{
    if (argc != 2 || !lttng_ust_tracepoint_enabled(bench, call))
        return 2;
    time_bursts(trace_one, strtoull(argv[1], NULL, 10));
    return 0;
}
