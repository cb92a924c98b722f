/* Says what the host's records and a device's lack of each other, once they are joined. */
#include "client/parse/stages.h"

#include <inttypes.h>

static const struct finding_kind never_seen = {
    "launch_without_task", "tasks", "launched on the host that have no device record", true};
static const struct finding_kind never_launched = {"task_without_launch", "kernels",
                                                   "left unnamed for having no host record", true};
static const struct finding_kind never_measured = {"task_without_pmu", "kernels",
                                                   "that have no PMU record", true};
const struct finding_kind finding_cut_by_window = {
    "cut_by_window", "records", "whose counterpart lies outside the collected time", false};

struct stream_gap {
    uint64_t open;
    bool any_matched;
};

/* Counts unmatched rows by where they lie among the matched ones of their stream. */
struct gaps {
    struct map rows;
    struct ARRAY_OF(struct stream_gap) streams;
    uint64_t matched;
    uint64_t leading;
    uint64_t inner;
    uint64_t trailing;
    uint64_t alone; /* on streams where nothing is matched */
};

static inline void gaps_note(struct gaps *gaps, uint32_t stream, bool matched)
{
    struct stream_gap *gap = map_item(&gaps->rows, stream, &gaps->streams, 0);

    if (!matched) {
        gap->open++;
        return;
    }
    *(gap->any_matched ? &gaps->inner : &gaps->leading) += gap->open;
    *gap = (struct stream_gap){0, true};
    gaps->matched++;
}

/* Returns the number of unmatched rows. */
static uint64_t gaps_finish(struct gaps *gaps)
{
    array_each (gap, &gaps->streams)
        *(gap->any_matched ? &gaps->trailing : &gaps->alone) += gap->open;
    map_free(&gaps->rows);
    array_free(&gaps->streams);
    return gaps->leading + gaps->inner + gaps->trailing + gaps->alone;
}

/* A side that gave nothing at all has no edges to blame. */
static uint64_t excuse(struct capture *capture, const struct device *device,
                       const struct gaps *gaps, uint64_t at_the_edges)
{
    uint64_t excused = capture->windowed && gaps->matched ? at_the_edges : 0;

    findings_add(&capture->findings, &finding_cut_by_window, excused, "%s", device->directory.name);
    return excused;
}

static const char *likely_cause(const struct device *device, bool only_the_last)
{
    if (device->tasks.count == 0)
        return "the task log's channel gave nothing";
    if (only_the_last && !device->counter_gaps)
        return "they are the last ones, so the capture ended first or the driver's ring filled";
    return "the driver's ring probably overflowed";
}

static void report_launches(struct capture *capture, struct device *device)
{
    struct gaps gaps = {0};

    array_each (launch, &capture->launches)
        if (launch->device == device->id && launch->flags & LAUNCH_EXPECTED)
            gaps_note(&gaps, launch->key.stream, launch->flags & LAUNCH_RAN);
    uint64_t unseen = gaps_finish(&gaps);

    device->launched = gaps.matched + unseen;
    device->never_seen = unseen - excuse(capture, device, &gaps, gaps.trailing + gaps.alone);
    findings_add(&capture->findings, &never_seen, device->never_seen,
                 "%s: %" PRIu64 " of %" PRIu64 ", %s", device->directory.name, device->never_seen,
                 device->launched, likely_cause(device, gaps.leading + gaps.inner == 0));
}

static void report_kernels(struct capture *capture, const struct device *device)
{
    struct gaps names = {0}, readings = {0};

    array_each (task, &device->tasks) {
        if (!task->on_cores || task->encloses)
            continue;
        gaps_note(&names, task->key.stream, task->launch != NO_ROW);
        if (device->pmu_mode == PMU_PER_TASK && task_operator(capture, task))
            gaps_note(&readings, task->key.stream, task->measured);
    }
    uint64_t unnamed = gaps_finish(&names), unmeasured = gaps_finish(&readings);

    /* Kernels that were queued before the collection began have no launch, and that is no loss. */
    if (capture->launches.count)
        unnamed = names.inner + names.trailing - excuse(capture, device, &names, names.trailing);
    unmeasured -= excuse(capture, device, &readings, unmeasured - readings.inner);
    findings_add(&capture->findings, &never_launched, unnamed, "%s", device->directory.name);
    findings_add(&capture->findings, &never_measured, unmeasured, "%s", device->directory.name);
}

void report_losses(struct capture *capture, struct device *device)
{
    report_launches(capture, device);
    report_kernels(capture, device);
}

void report_absent_devices(struct capture *capture)
{
    struct map present = {0};
    uint64_t orphans = 0;
    unsigned example = 0;

    array_each (device, &capture->devices)
        map_put(&present, (uint64_t)device->id, 0);
    array_each (launch, &capture->launches) {
        if (launch->flags & LAUNCH_EXPECTED && map_get(&present, launch->device) == NO_ROW) {
            orphans++;
            example = launch->device;
        }
    }
    map_free(&present);
    findings_add(&capture->findings, &never_seen, orphans, "there is no usable device_%u", example);
}
