/*
 * What a capture holds besides calls and tasks: device samples, memory, markers and details of
 * single tasks. Times are epoch nanoseconds, rates bytes per second. Unless stated, a table lists
 * one device after the other, each by time.
 */
#pragma once

#include "client/parse/capture.h"

#define BYTES_PER_KB ((double)KIB)
#define BYTES_PER_MB ((double)MIB)

/* HBM or last-level cache traffic. A unit's first sample has no interval, and so a rate of 0. */
struct unit_sample {
    int64_t time;
    int device;
    uint32_t id;
    bool write;
    double rate;
    double hit_ratio; /* of a cache */
};

/* DDR reads and writes, or what HCCS sent and received. */
struct traffic_sample {
    int64_t time;
    int device;
    double rates[2];
};

enum pcie_measure {
    PCIE_TX_POSTED,
    PCIE_TX_NON_POSTED,
    PCIE_TX_COMPLETION,
    PCIE_TX_LATENCY, /* in ns; the others are bytes per microsecond */
    PCIE_RX_POSTED,
    PCIE_RX_NON_POSTED,
    PCIE_RX_COMPLETION,
    PCIE_MEASURES,
};

enum pcie_statistic {
    PCIE_MIN,
    PCIE_MAX,
    PCIE_MEAN,
    PCIE_STATISTICS,
};

struct pcie_sample {
    int64_t time;
    int device;
    bool idle; /* nothing was posted; only summaries count it */
    uint32_t values[PCIE_MEASURES][PCIE_STATISTICS];
};

enum port_counter {
    PORT_PACKET_RATE,
    PORT_BYTE_RATE,
    PORT_PACKETS,
    PORT_BYTES,
    PORT_ERRORS,
    PORT_DROPPED,
    PORT_COUNTERS,
};

enum {
    PORT_SIDES = 2 /* received, sent */
};

struct port_sample {
    int64_t time;
    int device;
    uint32_t function;
    double bandwidth; /* of the link, in units of 2^20 bits a second */
    double counters[PORT_SIDES][PORT_COUNTERS];
};

struct memory_sample {
    int64_t time;
    int device;
    bool whole_device; /* else the application's share */
    uint64_t ddr;
    uint64_t hbm;
};

struct module_sample {
    int64_t time;
    int device;
    uint32_t module;
    int64_t bytes; /* -1 if the driver could not tell */
};

/* An allocation or release by the graph engine. */
struct memory_event {
    int64_t time;
    int device;
    uint32_t thread;
    string_id name;
    bool release;
    uint64_t address;
    uint64_t bytes;
    uint64_t total_allocated;
    uint64_t total_reserved;
};

struct memory_block {
    struct memory_event allocation;
    struct memory_event release; /* all zeros if there was none */
};

/* What the compiler planned for one operator of a static graph. */
struct planned_memory {
    string_id name;
    string_id model;
    uint32_t graph;
    uint64_t first_node;
    uint64_t last_node;
    int64_t bytes;
};

/* The numbers are those of lpmInfoConv records. */
enum level_kind {
    LEVEL_CORE_MEGAHERTZ,
    LEVEL_CORE_MILLIVOLTS,
    LEVEL_BUS_MILLIVOLTS,
    LEVEL_KINDS,
};

/* A value that holds from `time` on. */
struct level_step {
    int64_t time;
    int device;
    uint32_t value;
};

/* An mstx mark or range, or an msproftx stamp. */
struct mark {
    int64_t start;
    int64_t end;
    uint32_t process;
    uint32_t thread;
    uint32_t event; /* enum mark_event */
    string_id message;
    bool is_stamp;
    uint64_t id; /* this and the domain are not a stamp's */
    string_id domain;
    uint32_t queued;   /* enum mark_queued, or anything in the vendor's records */
    uint32_t category; /* the rest is only a stamp's */
    uint32_t payload_type;
    int32_t message_type;
    uint64_t payload;
};

/* A mark or range on a stream. */
struct device_mark {
    int64_t start;
    int64_t end;
    uint64_t id;
    int device;
    uint32_t model;
    uint32_t stream;
    uint32_t task;
    string_id message;
};

struct ai_cpu_run {
    int64_t time;
    int device;
    uint32_t stream;
    uint32_t task;
    string_id name;
    int64_t compute_ns;
    int64_t copy_ns;
    int64_t run_ns;
    int64_t dispatch_ns;
    int64_t total_ns;
};

/* An operation on the input queue of the data pipeline. */
struct queue_event {
    int64_t time;
    int device;
    string_id action;
    string_id source;
    uint64_t size;
};

/* GetNext waiting for its queue. */
struct queue_wait {
    int64_t time;
    int device;
    uint64_t start_us; /* on the AI CPU's own clock */
    uint64_t end_us;
    uint64_t size;
};

/* In the order recorded. A ratio is NaN where its events were not counted. */
struct cache_reading {
    int64_t time; /* the task's start, or 0 if it is not known */
    int device;
    uint32_t stream;
    uint32_t task;
    string_id name;
    double hit_ratio;
    double victim_ratio;
};

struct unit_list ARRAY_OF(struct unit_sample);
struct traffic_list ARRAY_OF(struct traffic_sample);
struct port_list ARRAY_OF(struct port_sample);
struct level_list ARRAY_OF(struct level_step);

/* Empty when all zeros. */
struct system_data {
    struct unit_list hbm;
    struct unit_list llc;
    struct traffic_list ddr;
    struct traffic_list hccs;
    struct ARRAY_OF(struct pcie_sample) pcie;
    struct port_list nic;
    struct port_list roce;
    struct ARRAY_OF(struct memory_sample) memory;       /* the device's, then the application's */
    struct ARRAY_OF(struct module_sample) modules;      /* by module, then time */
    struct ARRAY_OF(struct memory_event) memory_events; /* as recorded */
    struct ARRAY_OF(struct memory_block) memory_blocks; /* by release; open ones last */
    struct ARRAY_OF(struct planned_memory) planned_memory;
    struct level_list levels[LEVEL_KINDS];
    bool clock_logged; /* if not, the core clock in `levels` is only the rated one */
    struct ARRAY_OF(struct mark) marks;               /* by start */
    struct ARRAY_OF(struct device_mark) device_marks; /* by id, then start */
    struct ARRAY_OF(struct ai_cpu_run) ai_cpu_runs;
    struct ARRAY_OF(struct queue_event) queue_events;
    struct ARRAY_OF(struct queue_wait) queue_waits;
    struct ARRAY_OF(struct cache_reading) cache_readings;
};

/* After capture_parse. Adds to the capture's strings and findings. */
void system_parse(struct system_data *system, struct capture *capture);
/* Drops what lies wholly outside `kept`. */
void system_restrict(struct system_data *system, struct interval kept);
void system_free(struct system_data *system);
