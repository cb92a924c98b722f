#include "client/op/simulator/pairing.h"

#include "common/xalloc.h"

#include <stdlib.h>

#define NO_END UINT64_MAX

enum {
    /* An instruction that is done in pieces logs an end for each, this close together. */
    MAX_PIECE_GAP = 8,
    /* One that has to be issued again logs a start on each tick. */
    RETRY_GAP = 1,
};

struct line {
    uint64_t tick;
    size_t execution;
};

struct lines {
    struct line *items;
    size_t count;
};

/* The lines of one log, group after group. */
struct grouped {
    struct ARRAY_OF(struct line) lines;
    size_t *limits;
};

static void make_room(struct grouped *grouped, size_t group_count)
{
    size_t total = 0;

    for (size_t group = 0; group < group_count; group++) {
        size_t count = grouped->limits[group];

        grouped->limits[group] = total;
        total += count;
    }
    array_reserve(&grouped->lines, total);
}

static struct lines lines_of(const struct grouped *grouped, size_t group)
{
    size_t first = group ? grouped->limits[group - 1] : 0;

    return (struct lines){grouped->lines.items + first, grouped->limits[group] - first};
}

/* Keeps the last of each run of lines that are this far apart. */
static void collapse(struct lines *lines, uint64_t least_gap, uint64_t most_gap)
{
    size_t last = 0;

    for (size_t i = 1; i < lines->count; i++) {
        uint64_t gap = lines->items[i].tick - lines->items[last].tick;

        last += gap < least_gap || gap > most_gap;
        lines->items[last] = lines->items[i];
    }
    lines->count = MIN_OF(lines->count, last + 1);
}

/* Ends after `horizon` may belong to starts that a cut log has lost. */
static void pair_group(struct core_run *run, struct lines starts, struct lines ends,
                       uint64_t horizon)
{
    /* Rotation may have taken more from the one log than from the other. */
    while (starts.count && ends.count > starts.count && ends.items[0].tick < starts.items[0].tick) {
        ends = (struct lines){ends.items + 1, ends.count - 1};
        run->damage.unpaired++;
    }
    if (ends.count > starts.count && ends.items[starts.count].tick < horizon)
        collapse(&ends, 0, MAX_PIECE_GAP);
    if (starts.count > ends.count)
        collapse(&starts, RETRY_GAP, RETRY_GAP);
    /* Some simulators stop before they have logged the end of a kernel's last instruction. */
    if (starts.count == ends.count + 1 &&
        run->sites.items[run->executions.items[starts.items[0].execution].site].role == ROLE_END)
        starts.count--;
    run->damage.unpaired += MAX_OF(starts.count, ends.count);
    for (size_t i = 0; i < starts.count && i < ends.count; i++) {
        if (starts.items[i].tick <= ends.items[i].tick) {
            run->executions.items[starts.items[i].execution].end = ends.items[i].tick;
            run->damage.unpaired--;
        }
    }
}

void pair_instructions(struct core_run *run, const struct end_list *end_lines, size_t group_count,
                       bool starts_are_cut)
{
    struct grouped starts = {.limits = xcalloc(group_count + 1, sizeof(size_t))};
    struct grouped ends = {.limits = xcalloc(group_count + 1, sizeof(size_t))};
    uint64_t last_start = 0;

    array_each (execution, &run->executions)
        starts.limits[execution->end]++;
    array_each (end, end_lines)
        ends.limits[end->group]++;
    make_room(&starts, group_count);
    make_room(&ends, group_count);
    array_each (execution, &run->executions) {
        starts.lines.items[starts.limits[execution->end]++] =
            (struct line){execution->start, (size_t)(execution - run->executions.items)};
        last_start = execution->start;
        execution->end = NO_END;
    }
    array_each (end, end_lines)
        ends.lines.items[ends.limits[end->group]++] = (struct line){.tick = end->tick};

    for (size_t group = 0; group < group_count; group++)
        pair_group(run, lines_of(&starts, group), lines_of(&ends, group),
                   starts_are_cut ? last_start : NO_END);
    array_keep(execution, &run->executions, execution->end != NO_END);
    array_free(&starts.lines);
    array_free(&ends.lines);
    free(starts.limits);
    free(ends.limits);
}

/* The sets, or the waits, of one flag that have no partner yet. */
struct queue {
    uint32_t first;
    uint32_t last;
    enum opcode_role role;
};

struct waiting {
    uint32_t site;
    uint32_t next;
};

void pair_flags(struct core_run *run)
{
    struct pool keys = {0};
    struct ARRAY_OF(struct queue) queues = {0};
    struct ARRAY_OF(struct waiting) waiting = {0};
    uint32_t ids = 0;

    array_each (execution, &run->executions) {
        enum opcode_role role = run->sites.items[execution->site].role;

        if (!role_is_flag(role))
            continue;

        uint32_t key = pool_add(&keys, execution_detail(run, execution), execution->detail_length);
        uint32_t row = execution->flag = (uint32_t)run->flags.count;
        struct flag_link *link = array_push(&run->flags);

        if (key == queues.count)
            *array_push(&queues) = (struct queue){.first = NO_ROW};
        *array_push(&waiting) = (struct waiting){execution->site, NO_ROW};

        struct queue *queue = &queues.items[key];

        if (queue->first != NO_ROW && queue->role != role) {
            struct flag_link *partner = &run->flags.items[queue->first];

            partner->partner = execution->site;
            *link = (struct flag_link){partner->id, waiting.items[queue->first].site};
            queue->first = waiting.items[queue->first].next;
            continue;
        }
        *link = (struct flag_link){ids++, NO_ROW};
        *(queue->first == NO_ROW ? &queue->first : &waiting.items[queue->last].next) = row;
        queue->last = row;
        queue->role = role;
    }
    array_free(&waiting);
    array_free(&queues);
    pool_free(&keys);
}
