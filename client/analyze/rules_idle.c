/* The rules about a device that waits for the host. */
#include "client/analyze/rules.h"

#include "common/ascend/host_records.h"

#include <inttypes.h>

enum {
    LEAST_GAPS = 10,
    /* A call explains a pause only if it fills this much of it. */
    LEAST_PERCENT_OF_PAUSE = 20,
};

const char *lacks_launches(const struct subject *subject)
{
    return subject->capture->launches.count ? NULL
                                            : "the host's launches, which --task-time=l1 collects";
}

const char *lacks_calls(const struct subject *subject)
{
    array_each (kind, &subject->capture->api_kinds)
        if (kind->level == HOST_LEVEL_ACL || kind->level == HOST_LEVEL_RUNTIME)
            return lacks_launches(subject);
    return "the host's calls, which --ascendcl=on collects";
}

static const char *name_of(const struct subject *subject, const struct api *call)
{
    return capture_cstr(subject->capture, api_name(subject->capture, call));
}

static void add_kernel_time(const struct subject *subject, struct advice_finding *finding)
{
    uint64_t kernels = 0;
    double running = 0;

    array_each (task, &subject->device->tasks) {
        if (task_operator(subject->capture, task)) {
            kernels++;
            running += (double)(task->end - task->start);
        }
    }
    if (kernels)
        add_evidence(finding, "Its %" PRIu64 " kernels take %s on average.", kernels,
                     DURATION(running / (double)kernels));
}

static void add_many_gaps(const struct subject *subject, enum idle_cause cause, const char *what,
                          struct advice_finding *finding)
{
    const struct idle_share *share = &subject->idle.causes[cause];

    if (share->gaps < LEAST_GAPS)
        return;
    finding->stake = (double)share->time;
    add_evidence(finding, "%" PRIu64 " times the device waited %s, %s on average.", share->gaps,
                 what, DURATION(finding->stake / (double)share->gaps));
    add_kernel_time(subject, finding);
}

void check_slow_launches(const struct subject *subject, struct advice_finding *finding)
{
    add_many_gaps(subject, IDLE_LAUNCH, "for the host's next launch", finding);
}

void check_short_kernels(const struct subject *subject, struct advice_finding *finding)
{
    add_many_gaps(subject, IDLE_DISPATCH, "between kernels that were already queued", finding);
    if (subject->device->pmu.count)
        add_evidence(finding, "Counters were read after each one, which may widen the gaps: "
                              "compare with --ai-core=off.");
}

static void name_longest_call(const struct subject *subject, struct interval gap,
                              struct advice_finding *finding)
{
    const struct api *longest = NULL;
    int64_t most = 0;

    array_each (call, &subject->capture->apis) {
        int64_t inside = MIN_OF(call->end, gap.end) - MAX_OF(call->start, gap.start);

        if (inside > most) {
            most = inside;
            longest = call;
        }
    }
    if (longest &&
        percent_of((double)most, (double)(gap.end - gap.start)) >= LEAST_PERCENT_OF_PAUSE)
        add_evidence(finding, "The host spent %s of that in the call %s.", DURATION(most),
                     name_of(subject, longest));
    else if (!lacks_calls(subject))
        add_evidence(finding, "The host made no long call to the runtime in that time.");
}

static void add_long_gaps(const struct subject *subject, enum idle_cause cause, const char *what,
                          struct advice_finding *finding)
{
    const struct idle_share *share = &subject->idle.causes[cause];
    struct interval gap = share->longest;

    if (!share->gaps)
        return;
    finding->stake = (double)share->time;
    add_evidence(finding, "%" PRIu64 " gap%s with %s; the longest takes %s, from %.4f s to %.4f s.",
                 share->gaps, plural(share->gaps), what, DURATION(gap.end - gap.start),
                 seconds_into(subject->capture, gap.start),
                 seconds_into(subject->capture, gap.end));
    name_longest_call(subject, gap, finding);
}

void check_pauses(const struct subject *subject, struct advice_finding *finding)
{
    add_long_gaps(subject, IDLE_PAUSE, "nothing launched", finding);
}

void check_stalls(const struct subject *subject, struct advice_finding *finding)
{
    add_long_gaps(subject, IDLE_STALL, "the next operator launched", finding);
}

static void add_blocking(const struct subject *subject, enum idle_cause cause, const char *what,
                         struct advice_finding *finding)
{
    const struct idle_share *share = &subject->idle.causes[cause];

    if (!share->gaps)
        return;
    finding->stake += (double)share->time;
    add_evidence(finding,
                 "%" PRIu64 " time%s the device ran out of work after the host had been blocked in "
                 "%s, for %s in all.",
                 share->gaps, plural(share->gaps), what, DURATION(share->time));
    add_evidence(finding, "The worst is %s at %.6f s, which cost %s.",
                 name_of(subject, share->call), seconds_into(subject->capture, share->call->start),
                 DURATION(share->longest_time));
}

void check_synchronisation(const struct subject *subject, struct advice_finding *finding)
{
    add_blocking(subject, IDLE_SYNC, "a synchronisation", finding);
}

void check_copies(const struct subject *subject, struct advice_finding *finding)
{
    const struct idle_share *queued = &subject->idle.causes[IDLE_QUEUED_COPY];

    add_blocking(subject, IDLE_BLOCKING_COPY, "a copy", finding);
    finding->stake += (double)queued->time;
    if (queued->gaps)
        add_evidence(finding,
                     "%" PRIu64
                     " time%s a copy ran on a stream with no kernel beside it, for %s in all.",
                     queued->gaps, plural(queued->gaps), DURATION(queued->time));
}
