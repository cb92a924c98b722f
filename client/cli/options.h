/* The command line, parsed and checked against option_table.c or op_option_table.c. */
#pragma once

#include "client/cli/op_options.h"
#include "common/error.h"

#include <stdint.h>

enum mode {
    MODE_RUN = 1 << 0,
    MODE_PARSE = 1 << 1,
    MODE_QUERY = 1 << 2,
    MODE_EXPORT = 1 << 3,
    MODE_ANALYZE = 1 << 4,
    MODE_STATUS = 1 << 5,
    MODE_JOBS = 1 << 6,
    MODE_CANCEL = 1 << 7,
    MODE_DOCTOR = 1 << 8,
    MODE_HELP = 1 << 9,
    MODE_VERSION = 1 << 10,
    MODE_SYSTEM = 1 << 11, /* sampling without an application */
    MODE_STATS = 1 << 12,
    MODE_ADVISE = 1 << 13,
    MODE_DIFF = 1 << 14,
    MODE_REPORT = 1 << 15,
    MODE_OP = 1 << 16,
    MODE_OP_EXPORT = 1 << 17,
    MODE_OP_SIMULATOR = 1 << 18,
    MODE_OP_SIMULATOR_EXPORT = 1 << 19,
};

enum {
    MODES_COLLECTING = MODE_RUN | MODE_SYSTEM,
    MODES_OFFLINE = MODE_PARSE | MODE_QUERY | MODE_EXPORT | MODE_ANALYZE,
    /* Of each command that has op_option_table as its table. */
    MODES_OP = MODE_OP | MODE_OP_EXPORT,
    MODES_OP_SIMULATOR = MODE_OP_SIMULATOR | MODE_OP_SIMULATOR_EXPORT,
};

/* A choice is stored as its index in the table's list, a list of choices as bits in that order. */
enum option_type {
    OPTION_TYPE_TEXT,
    OPTION_TYPE_DB,
};

enum option_summary_format {
    OPTION_SUMMARY_CSV,
    OPTION_SUMMARY_JSON,
};

enum option_csv_names {
    OPTION_CSV_NAMES_TEXT,
    OPTION_CSV_NAMES_VERBATIM,
};

enum option_format {
    OPTION_FORMAT_CSV = 1 << 0,
    OPTION_FORMAT_TIMELINE = 1 << 1,
    OPTION_FORMAT_DB = 1 << 2,
    OPTION_FORMAT_PERFETTO = 1 << 3,
    OPTION_FORMAT_HTML = 1 << 4,
};

enum option_rule {
    OPTION_RULE_COMMUNICATION = 1 << 0,
    OPTION_RULE_COMMUNICATION_MATRIX = 1 << 1,
};

enum option_task_time {
    OPTION_TASK_TIME_ON,
    OPTION_TASK_TIME_OFF,
    OPTION_TASK_TIME_L0,
    OPTION_TASK_TIME_L1,
    OPTION_TASK_TIME_L2,
    OPTION_TASK_TIME_L3,
};

enum option_on_full {
    OPTION_ON_FULL_DROP,
    OPTION_ON_FULL_WAIT,
};

enum option_framework {
    OPTION_FRAMEWORK_AUTO,
    OPTION_FRAMEWORK_OFF,
};

enum option_core_mode {
    OPTION_CORES_BY_TASK,
    OPTION_CORES_SAMPLED,
};

struct option_sampler {
    bool on;
    struct option_number hertz;
};

/* What is collected on a device besides task times. */
struct option_sources {
    bool acl_api;
    bool runtime_api;
    unsigned graph_api; /* how many levels */
    bool ai_cpu;
    bool hccl;
    bool model_execution;
    bool l2_cache;
    bool task_memory;
    unsigned core_mode;
    struct option_number core_hertz;
    struct option_sampler memory;
    struct option_sampler io;
    struct option_sampler interconnection;
    unsigned llc_writes;
};

/* Both lists have the bits of struct host_options. */
struct option_host {
    unsigned sources;
    struct option_number pid;
    unsigned usage;
    struct option_number usage_hertz;
};

/* Texts point into argv and are NULL when not given; lists are 0 when not given. */
struct options {
    enum mode mode;
    unsigned op_modes; /* MODES_OP, MODES_OP_SIMULATOR or 0: it outlasts --help */
    char **words;      /* what follows the options, ending in NULL */

    const char *output;
    bool strict;
    bool json;
    bool help;
    bool version;

    const char *application;
    const char *environment;
    const char *socket;
    const char *aic_metrics;
    uint64_t devices;          /* a bit for each of the caller's device numbers */
    struct option_number wait; /* seconds; 0 is without limit */
    unsigned task_time;
    unsigned on_full;
    unsigned framework;
    bool ai_core;
    struct option_sources sources;
    bool sim;
    bool msproftx;
    const char *mstx_domain_include;
    const char *mstx_domain_exclude;

    struct option_number delay;
    struct option_number duration;
    bool dynamic;
    const char *pids;
    const char *storage_limit;
    const char *sys_devices;
    struct option_number sys_period;
    struct option_host host;
    struct op_options op;

    bool parse;
    bool query;
    bool export;
    bool analyze;
    bool clear;
    unsigned type;
    unsigned summary_format;
    unsigned csv_names;
    unsigned formats;
    unsigned rules;
    struct option_number model_id; /* given together with iteration_id, or not at all */
    struct option_number iteration_id;
    const char *reports;
    const char *time_range;
    const char *python_path;

    struct option_number limit;

    unsigned group_by; /* enum group_key */
    const char *name;
    struct option_number top;
    const char *fail_above;
};

bool options_parse(char **argv, struct options *options, struct error *error);

/* The same for the words that follow `msprof op`, or `msopprof`. */
bool options_parse_op(char **argv, struct options *options, struct error *error);

/* The command's name, its table, and whether a row of that table belongs to it. */
const char *options_command_name(const struct options *options);
const struct option_row *options_table(const struct options *options);
bool options_offers(const struct options *options, const struct option_row *row);

static inline bool options_refuse(struct error *error, const char *text)
{
    return error_set(error, ERROR_INVALID, "%s", text);
}

/* For settings that are no command line: the defaults, and then, in a mode, each option. */
void options_init(struct options *options);
bool options_set(struct options *options, const char *name, const char *value, struct error *error);
