/* Metric groups: the PMU events behind each on each chip, and the metrics made of them. */
#pragma once

#include "common/ascend/chips.h"
#include "common/error.h"

enum {
    METRICS_MAX_EVENTS = 10,
    METRICS_NAME_SIZE = 128,
    METRIC_MAX_TERMS = 5,
    METRIC_NAME_SIZE = 40,
    METRIC_SET_SIZE = 12,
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

/* Reads a list such as "0x8,0xa,9". False if it is malformed or longer than the counters. */
bool metrics_parse_events(const char *list, struct metrics_events *events);

enum core_kind {
    CORE_CUBE,
    CORE_VECTOR,
    CORE_KIND_COUNT,
};

/* What is done with the weighted sum of a metric's events. */
enum metric_form {
    METRIC_COUNT,
    METRIC_KILOBYTES,
    METRIC_RATIO,     /* over the cycles, or over the divisor's count */
    METRIC_PIPE,      /* over the cycles; it shows as <name>_time and <name>_ratio */
    METRIC_BANDWIDTH, /* the weights are bits */
};

/* A metric's formula, tied to the counters of one capture. */
struct metric {
    char name[METRIC_NAME_SIZE];
    enum metric_form form;
    bool has_unit[CORE_KIND_COUNT]; /* where cores are split: this kind has what is measured */
    bool unsupported;               /* its value means nothing on this chip */
    int divisor_slot;               /* negative for the cycles */
    uint32_t term_count;
    struct {
        uint32_t slot;
        double weight;
    } terms[METRIC_MAX_TERMS];
};

struct metric_set {
    uint32_t count;
    struct metric metrics[METRIC_SET_SIZE];
};

/*
 * Finds the metrics of a group whose events were all counted. A Custom group, or one that is not
 * known, gives each counter as it is, named r<hex id>.
 */
void metrics_bind(const struct chip *chip, const struct metrics_events *events,
                  struct metric_set *set);

/* The metric of this name or, for a pipe, also <name>_exe. NULL if the set has none. */
const struct metric *metrics_find(const struct metric_set *set, const char *name);

/* "(GB/s)", "(KB)" or "". */
const char *metric_unit(const struct metric *metric);

/* A pipe gives its ratio. A divisor of 0 gives 0. */
double metric_value(const struct metric *metric, const uint64_t *counters, uint64_t cycles,
                    uint32_t megahertz);
