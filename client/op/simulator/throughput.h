/* PMSampling: the bytes that all cores move to and from device memory in each microsecond. */
#pragma once

#include "client/base/map.h"
#include "client/op/simulator/log_reader.h"
#include "common/out_buffer.h"

enum memory_path {
    PATH_GM_TO_UB,
    PATH_GM_TO_L1,
    PATH_GM_TO_TOTAL,
    PATH_UB_TO_GM,
    PATH_L1_TO_GM,
    PATH_TOTAL_TO_GM,
    PATH_COUNT,
};

struct throughput_bucket {
    uint64_t microsecond;
    uint64_t bytes[PATH_COUNT];
};

/* All zeros is empty. Only the microseconds with traffic have a bucket. */
struct throughput {
    struct ARRAY_OF(struct throughput_bucket) buckets;
    struct map rows;
};

/* Adds one core's transfer log. */
bool throughput_read(struct throughput *throughput, const struct log *log, uint32_t megahertz,
                     struct log_damage *damage, struct error *error);
void throughput_add(struct throughput *total, const struct throughput *more);

/* Counter events of the merged trace. Nothing can be added afterwards. */
void throughput_write(struct out_buffer *out, struct throughput *throughput);
void throughput_free(struct throughput *throughput);
