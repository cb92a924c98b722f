/* The stages of capture_parse. Private to client/parse. */
#pragma once

#include "client/parse/batches.h"
#include "client/parse/capture.h"
#include "common/ascend/device_records.h"

/* The start or end of a task, on its way to being paired. */
struct task_edge {
    int64_t time;
    uint32_t task;
    uint16_t stream;
    uint16_t context;
    uint16_t thread;
    uint16_t device_type;
    enum __attribute__((packed)) {
        EDGE_TASK_START, /* in the order that holds within one tick */
        EDGE_SUB_TASK_START,
        EDGE_SUB_TASK_END,
        EDGE_TASK_END,
    } kind;
    bool on_cores;
};

struct block_count {
    int64_t time;
    struct task_key key;
    uint32_t block_dim;
};

enum {
    DEVICE_TYPE_COUNT = UINT8_MAX + 1
};

/* Made before the threads start, since only the host's may add strings. */
struct device_type_names {
    uint16_t tasks[DEVICE_TYPE_COUNT];
    uint16_t sub_tasks[DEVICE_TYPE_COUNT];
};

struct device_parser {
    struct device *device;
    struct device_dialect dialect;
    const struct device_type_names *names; /* NULL when tasks are not wanted */
    bool has_batches;
    bool windowed;
    struct map stream_rows;
    struct interval_list stream_spans; /* in a window: of each stream's whole tasks */
    struct ARRAY_OF(struct task_edge) edges;
    struct flip_list flips;
    struct ARRAY_OF(struct block_count) block_counts;
};

/* These run beside the host's stage, one thread for each device, and touch only that device. */
void device_read_track(struct device_parser *parser);
void device_find_iterations(struct device *device);
void device_read_tasks(struct device_parser *parser);
void device_read_clock_steps(struct device *device);
void device_read_task_pmu(struct device_parser *parser);
void device_read_core_samples(struct device_parser *parser);
void device_assign_batches(struct device_parser *parser);

extern const struct finding_kind finding_cut_by_window;

/* Whether a record at this time may lack its counterpart because the collection was a window. */
bool device_at_window_edge(const struct device_parser *parser, uint32_t stream, int64_t time);

void parse_host(struct capture *capture);

/* These run afterwards, one device at a time. */
void join_launches(struct capture *capture, const struct device_parser *parser);
void report_losses(struct capture *capture, struct device *device);
void report_absent_devices(struct capture *capture);
void find_collectives(struct capture *capture, struct device *device);

/* These run again when rows have been dropped. */
void find_overlap(const struct capture *capture, struct device *device);
void find_core_totals(struct device *device);
