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

static bool continues_run(const struct line *line, uint64_t least_gap, uint64_t most_gap)
{
    uint64_t gap = line->tick - line[-1].tick;

    return gap >= least_gap && gap <= most_gap;
}

/*
 * Keeps the last of each run of lines that are this far apart. If that would leave fewer than
 * `wanted`, the runs are a tight loop, and the other log has lost lines.
 */
static void collapse(struct lines *lines, size_t wanted, uint64_t least_gap, uint64_t most_gap)
{
    size_t runs = lines->count, kept = 0;

    if (runs <= wanted)
        return;
    for (size_t i = 1; i < lines->count; i++)
        runs -= continues_run(&lines->items[i], least_gap, most_gap);
    if (runs < wanted)
        return;
    for (size_t i = 0; i < lines->count; i++)
        if (i + 1 == lines->count || !continues_run(&lines->items[i + 1], least_gap, most_gap))
            lines->items[kept++] = lines->items[i];
    lines->count = kept;
}

static void drop_first(struct lines *lines)
{
    lines->items++;
    lines->count--;
}

static void note_unended(struct core_run *run, struct lines starts)
{
    const struct execution *first = &run->executions.items[starts.items->execution];
    const struct site *site = &run->sites.items[first->site];

    run->damage.unpaired += starts.count;
    if (opcode_waits(site_name(run, site)) &&
        (!run->has_endless_wait || first->start < run->endless_wait.start)) {
        run->endless_wait = *first;
        run->has_endless_wait = true;
    }
}

/* A lost line must not shift every later pair, so a log with lines to spare gives up the odd one.
 */
static void pair_group(struct core_run *run, struct lines starts, struct lines ends,
                       uint64_t lost_ends)
{
    collapse(&ends, starts.count, 0, MAX_PIECE_GAP);
    collapse(&starts, ends.count, RETRY_GAP, RETRY_GAP);
    while (starts.count && ends.count) {
        bool too_early = ends.items->tick < starts.items->tick;
        bool lacks_start = too_early && ends.count > starts.count;
        bool lacks_end =
            lost_ends && starts.count > ends.count && starts.items[1].tick < ends.items->tick;

        if (too_early || lacks_end)
            run->damage.unpaired++;
        else
            run->executions.items[starts.items->execution].end = ends.items->tick;
        lost_ends -= lacks_end;
        if (!lacks_start)
            drop_first(&starts);
        if (!lacks_end)
            drop_first(&ends);
    }
    run->damage.unpaired += ends.count;
    if (starts.count)
        note_unended(run, starts);
}

void pair_instructions(struct core_run *run, const struct end_list *end_lines, size_t group_count,
                       uint64_t lost_ends)
{
    struct grouped starts = {.limits = xcalloc(group_count + 1, sizeof(size_t))};
    struct grouped ends = {.limits = xcalloc(group_count + 1, sizeof(size_t))};

    array_each (execution, &run->executions)
        starts.limits[execution->end]++;
    array_each (end, end_lines)
        ends.limits[end->group]++;
    make_room(&starts, group_count);
    make_room(&ends, group_count);
    array_each (execution, &run->executions) {
        starts.lines.items[starts.limits[execution->end]++] =
            (struct line){execution->start, (size_t)(execution - run->executions.items)};
        execution->end = NO_END;
    }
    array_each (end, end_lines)
        ends.lines.items[ends.limits[end->group]++] = (struct line){.tick = end->tick};

    for (size_t group = 0; group < group_count; group++)
        pair_group(run, lines_of(&starts, group), lines_of(&ends, group), lost_ends);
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

        while (key >= queues.count)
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
