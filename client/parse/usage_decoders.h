/* The decoders behind usage_parse, each of which appends to its tables. */
#pragma once

#include "client/parse/lines.h"
#include "client/parse/usage.h"
#include "common/host_streams.h"

typedef void usage_decoder(struct usage *usage, struct capture *capture);

usage_decoder usage_parse_threads, usage_parse_memory, usage_parse_disk, usage_parse_network,
    usage_parse_calls, usage_parse_machine;

/* From digits of CLOCK_MONOTONIC_RAW. */
bool usage_time(const struct capture *capture, const char *text, int64_t *time);

/* A field of a line of /proc/PID/stat, whose name may have spaces. */
bool usage_stat_field(const struct words *line, enum proc_stat_field field, uint64_t *value);

/* User and system time of such a line. */
bool usage_stat_ticks(const struct words *line, double *ticks);
