/*
 * What one core executed. Whatever follows from an instruction's address is worked out once, in its
 * site, so that an execution is small and cheap.
 */
#pragma once

#include "client/base/map.h"
#include "client/base/pool.h"
#include "client/op/pipes.h"
#include "client/op/simulator/log_grammar.h"
#include "client/op/simulator/opcodes.h"

/* A measure that does not apply. */
#define NO_MEASURE (-1)

/* The length of the union of intervals that are added by falling end. */
struct coverage {
    uint64_t ticks;
    uint64_t lowest_inverted; /* so that all zeros is empty */
};

struct totals {
    uint64_t calls;
    uint64_t cycles;
    struct coverage running;
};

struct measures {
    uint64_t bytes;
    float vector_percent;  /* the lowest */
    int8_t read_conflicts; /* the highest, as is the next */
    int8_t write_conflicts;
    int16_t live_registers;
};

struct site {
    uint64_t pc;
    string_id name;
    uint32_t other;    /* the next site with this address, and another name or pipe */
    uint32_t leader;   /* has the totals: an instruction that goes to two pipes has two sites */
    uint64_t pipe_tag; /* the log's word for the pipe, as a number */
    uint8_t logs;      /* a bit for each enum log_kind that has lines of it */
    uint8_t pipe;      /* enum pipe */
    uint8_t own_trace_pipe;
    uint8_t table_pipe; /* of its first execution */
    uint8_t role;       /* enum opcode_role */
    bool ignored;       /* its lines give no executions */
    uint64_t detail;    /* of its first execution, in core_run.details */
    struct totals totals;
    struct measures measures;
};

struct execution {
    uint64_t start;
    uint64_t end;
    uint64_t detail : 48;
    uint64_t detail_length : 16;
    uint32_t site;
    union {
        uint32_t bytes;
        uint32_t closing_site; /* of a user mark */
        uint32_t flag;         /* of a set or a wait: its row in core_run.flags */
    };
};

struct flag_link {
    uint32_t id;      /* a set and its wait have the same */
    uint32_t partner; /* a site, or NO_ROW */
};

struct core_run {
    struct pool names;
    struct byte_list details; /* each ends in a NUL */
    struct ARRAY_OF(struct site) sites;
    struct ARRAY_OF(struct execution) executions; /* with cache misses and user marks */
    struct ARRAY_OF(struct flag_link) flags;
    struct log_damage damage;
    bool has_endless_wait;
    struct execution endless_wait; /* the first that began and never ended */
};

struct reading_rules {
    bool with_flags;
    bool pair_by_id;
};

/* Leaves the executions in order of their ends, with their measures and flags worked out. */
bool core_run_read(struct core_run *run, const struct core_files *files, struct reading_rules rules,
                   struct error *error);
void core_run_free(struct core_run *run);

static inline const char *site_name(const struct core_run *run, const struct site *site)
{
    return pool_get(&run->names, site->name).text;
}

static inline const char *execution_detail(const struct core_run *run,
                                           const struct execution *execution)
{
    return run->details.items + execution->detail;
}

static inline void coverage_add(struct coverage *coverage, const struct execution *execution)
{
    uint64_t lowest = ~coverage->lowest_inverted;

    if (execution->start < lowest) {
        coverage->ticks += MIN_OF(execution->end, lowest) - execution->start;
        coverage->lowest_inverted = ~execution->start;
    }
}

static inline void totals_add(struct totals *totals, const struct execution *execution)
{
    totals->calls++;
    totals->cycles += execution->end - execution->start;
    coverage_add(&totals->running, execution);
}
