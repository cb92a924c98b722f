/* Metric groups: the PMU events behind each on each chip. */
#pragma once

#include "common/ascend/chips.h"
#include "common/error.h"

enum {
    METRICS_MAX_EVENTS = 10,
    METRICS_NAME_SIZE = 128,
};

/* One kind of core's counters, as sample.json describes them. */
struct metrics_events {
    char group[METRICS_NAME_SIZE];
    uint32_t count;
    uint16_t events[METRICS_MAX_EVENTS];
};

struct metrics_selection {
    struct metrics_events cube;
    struct metrics_events vector;
};

/* Resolves a value of --aic-metrics; an empty one is the chip's default. Needs libc only. */
bool metrics_select(const struct chip *chip, const char *request,
                    struct metrics_selection *selection, struct error *error);
