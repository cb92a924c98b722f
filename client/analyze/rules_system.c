/* The rules about communication, ranks and the clock. */
#include "client/analyze/rules.h"

#include "client/analyze/communication.h"
#include "client/parse/tallies.h"

#include <inttypes.h>

#define LOW_CLOCK_SHARE 0.95

void check_communication(const struct subject *subject, struct advice_finding *finding)
{
    const struct split *split = &subject->split;
    struct communication sum = {0};

    if (!split->exposed)
        return;

    struct tally_list types = tally_collectives(subject->capture, subject->device);

    finding->stake = (double)split->exposed;
    add_evidence(finding, "Of %s of communication, %.0f%% has no kernel running beside it.",
                 DURATION(split->communication),
                 percent_of((double)split->exposed, (double)split->communication));
    for (size_t i = 0; i < MIN_OF(types.count, MOST_CULPRITS); i++)
        add_evidence(finding, "%s: %" PRIu64 " run%s, %s.",
                     capture_cstr(subject->capture, types.items[i].name), types.items[i].count,
                     plural(types.items[i].count), DURATION(types.items[i].total));
    array_each (collective, &subject->device->collectives)
        if (communication_is_known(subject->capture, subject->device, collective))
            communication_add(&sum, subject->capture, subject->device, collective);
    if (sum.elapsed > 0)
        add_evidence(finding,
                     "Collectives spend %.0f%% of their time moving data and %.0f%% waiting for "
                     "other ranks.",
                     percent_of(sum.transit, sum.elapsed), percent_of(sum.wait, sum.elapsed));
    communication_free(&sum);
    array_free(&types);
}

void check_ranks(const struct ranks *ranks, struct advice_finding *finding)
{
    const struct rank *slow = ranks->slow;

    finding->stake = ranks->lost;
    *array_push(&finding->evidence) = ranks_describe_slow(ranks);
    add_evidence(finding, "It computes for %s and is idle for %s; the others for %s and %s.",
                 DURATION(slow->split.computing), DURATION(slow->at_work.idle),
                 DURATION(ranks_typical(ranks, slow, offsetof(struct split, computing))),
                 DURATION(ranks_typical(ranks, slow, offsetof(struct split, idle))));
}

const char *lacks_clock(const struct subject *subject)
{
    return subject->parsed->system.clock_logged ? NULL
                                                : "the log of the core clock, which --ai-core=on "
                                                  "collects if the chip and its driver have one";
}

void check_frequency(const struct subject *subject, struct advice_finding *finding)
{
    const struct device *device = subject->device;
    const struct level_list *clock = &subject->parsed->system.levels[LEVEL_CORE_MEGAHERTZ];
    uint32_t rated = device->megahertz[CORE_CUBE], lowest = rated;
    int64_t slowed = 0, first = 0;

    array_each (step, clock) {
        if (step->device != device->id || !step->value || step->value >= LOW_CLOCK_SHARE * rated)
            continue;
        bool is_last = step + 1 == step_end || step[1].device != device->id;
        int64_t time = intervals_within(&device->overlap[OVERLAP_COMPUTING], step->time,
                                        is_last ? TIME_LIMIT : step[1].time);

        if (time <= 0)
            continue;
        first = slowed ? first : step->time;
        slowed += time;
        lowest = MIN_OF(lowest, step->value);
        finding->stake += (double)time * (1 - (double)step->value / rated);
    }
    if (slowed)
        add_evidence(finding,
                     "Kernels ran for %s below the rated %" PRIu32 " MHz, down to %" PRIu32
                     " MHz, first at %.3f s.",
                     DURATION(slowed), rated, lowest, seconds_into(subject->capture, first));
}
