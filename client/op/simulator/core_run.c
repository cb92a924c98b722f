#include "client/op/simulator/core_run.h"

#include "client/base/sort.h"
#include "client/op/simulator/marks.h"
#include "client/op/simulator/measures.h"
#include "client/op/simulator/pairing.h"

struct reading {
    struct core_run *run;
    struct reading_rules rules;
    struct row_list roles;  /* by name */
    struct map first_sites; /* by address, as are the next two */
    struct map miss_sites;
    struct map mark_sites[MARK_COUNT];
    struct map groups; /* by the 950's ids */
    struct end_list ends;
    struct marks marks;
};

/* Among equal ends, the order of the starts stays. */
DEFINE_SORT(sort_by_end, struct execution, a->end < b->end)

static uint32_t add_site(struct reading *reading, uint64_t pc, string_id name, enum pipe pipe)
{
    struct core_run *run = reading->run;

    if (name == reading->roles.count)
        *array_push(&reading->roles) = opcode_role(pool_get(&run->names, name).text);
    struct site site = {
        .pc = pc,
        .name = name,
        .other = NO_ROW,
        .leader = (uint32_t)run->sites.count,
        .pipe = (uint8_t)pipe,
        .own_trace_pipe = (uint8_t)pipe,
        .role = (uint8_t)reading->roles.items[name],
        .measures = {0, NO_MEASURE, NO_MEASURE, NO_MEASURE, NO_MEASURE},
    };

    *array_push(&run->sites) = site;
    return site.leader;
}

/* The detail lies after those that are kept, until keep_detail is called or another is copied. */
static size_t copy_detail(struct core_run *run, const struct log_line *line, const char *from,
                          const char **tail)
{
    array_reserve(&run->details, run->details.count + (size_t)(line->end - from) + 1);
    return grammar_copy_detail(run->details.items + run->details.count, from, tail);
}

static struct execution keep_detail(struct core_run *run, size_t length, uint32_t site)
{
    struct execution execution = {
        .detail = run->details.count, .detail_length = length, .site = site};

    run->details.count += length + 1;
    return execution;
}

static uint32_t add_instruction_site(struct reading *reading, const struct log_line *line,
                                     const struct instruction_line *parsed, uint32_t other)
{
    struct core_run *run = reading->run;
    string_id name = pool_add(&run->names, parsed->name.text, parsed->name.length);
    enum pipe pipe = pipe_of(parsed->pipe, pool_get(&run->names, name).text);
    const char *tail;

    copy_detail(run, line, parsed->rest, &tail);

    const char *detail = run->details.items + run->details.count;
    uint32_t row =
        add_site(reading, parsed->pc, name, marks_register_in(detail) ? PIPE_USER_MARK : pipe);
    struct site *site = &run->sites.items[row];

    site->other = other;
    for (; other != NO_ROW; other = run->sites.items[other].other)
        if (run->sites.items[other].name == name)
            site->leader = other;
    site->pipe_tag = parsed->pipe_tag;
    if (site->pipe == PIPE_SCALAR && strstr(detail, "XD:"))
        site->own_trace_pipe = PIPE_SCALAR_LOAD_STORE;
    site->ignored =
        site->pipe == PIPE_USER_MARK || (!reading->rules.with_flags && role_is_flag(site->role));
    return row;
}

static inline bool is_site_of(const struct core_run *run, const struct site *site,
                              const struct instruction_line *parsed)
{
    struct string name = pool_get(&run->names, site->name);

    return site->pipe_tag == parsed->pipe_tag && name.length == parsed->name.length &&
           memcmp(name.text, parsed->name.text, name.length) == 0;
}

static inline uint32_t find_site(struct reading *reading, const struct log_line *line,
                                 const struct instruction_line *parsed, enum log_kind kind)
{
    struct core_run *run = reading->run;
    uint32_t first = map_get(&reading->first_sites, parsed->pc), row = first;

    while (row != NO_ROW && UNLIKELY(!is_site_of(run, &run->sites.items[row], parsed)))
        row = run->sites.items[row].other;
    if (UNLIKELY(row == NO_ROW)) {
        row = add_instruction_site(reading, line, parsed, first);
        map_put(&reading->first_sites, parsed->pc, row);
    }
    run->sites.items[row].logs |= 1 << kind;
    return row;
}

static inline uint32_t group_of(struct reading *reading, const struct instruction_line *parsed,
                                uint32_t site)
{
    if (LIKELY(!reading->rules.pair_by_id))
        return site;

    uint64_t key = parsed->has_id ? parsed->id : ~parsed->pc;
    uint32_t group = map_get(&reading->groups, key);

    if (group == NO_ROW)
        map_put(&reading->groups, key, group = (uint32_t)reading->groups.used);
    return group;
}

/* Where the two logs spell an address's instruction differently, its lines form one group. */
static void join_groups(struct reading *reading)
{
    struct core_run *run = reading->run;
    struct map joined = {0};

    array_each (site, &run->sites) {
        uint32_t first = map_get(&reading->first_sites, site->pc);

        if (!site->ignored && site->logs && site->logs != (1 << LOG_STARTS | 1 << LOG_ENDS) &&
            run->sites.items[first].other != NO_ROW)
            for (uint32_t row = first; row != NO_ROW; row = run->sites.items[row].other)
                map_put(&joined, row, first);
    }
    if (!joined.used)
        return;
    array_each (execution, &run->executions)
        if (map_get(&joined, execution->end) != NO_ROW)
            execution->end = map_get(&joined, execution->end);
    array_each (end, &reading->ends)
        if (map_get(&joined, end->group) != NO_ROW)
            end->group = map_get(&joined, end->group);
    map_free(&joined);
}

static enum line_verdict take_start(void *context, const struct log_line *line)
{
    struct reading *reading = context;
    struct core_run *run = reading->run;
    struct instruction_line parsed;
    enum line_kind kind = grammar_instruction(line, &parsed);
    const char *tail;

    if (kind != LINE_IS_WANTED)
        return verdict_on(kind);

    size_t length = copy_detail(run, line, parsed.rest, &tail);

    if (grammar_only_queued(line, tail))
        return LINE_TAKEN;

    uint32_t site = find_site(reading, line, &parsed, LOG_STARTS);

    if (!run->sites.items[site].ignored) {
        struct execution execution = keep_detail(run, length, site);

        execution.start = parsed.tick;
        execution.end = group_of(reading, &parsed, site);
        *array_push(&run->executions) = execution;
    }
    return LINE_TAKEN;
}

static void take_mark(struct reading *reading, const struct log_line *line,
                      const struct instruction_line *parsed)
{
    struct core_run *run = reading->run;
    const char *tail;
    size_t length = copy_detail(run, line, parsed->rest, &tail);
    bool opens;
    int number = marks_number_in(run->details.items + run->details.count, &opens);

    if (number < 0)
        return;

    uint32_t site = map_get(&reading->mark_sites[number], parsed->pc);

    if (site == NO_ROW) {
        site = add_site(reading, parsed->pc, pool_format(&run->names, "Mark 0x%d", number),
                        PIPE_USER_MARK);
        map_put(&reading->mark_sites[number], parsed->pc, site);
    }

    struct execution execution = keep_detail(run, length, site);

    execution.end = parsed->tick;
    marks_take(&reading->marks, execution, number, opens, &run->damage);
}

static enum line_verdict take_end(void *context, const struct log_line *line)
{
    struct reading *reading = context;
    struct instruction_line parsed;
    enum line_kind kind = grammar_instruction(line, &parsed);

    if (kind != LINE_IS_WANTED)
        return verdict_on(kind);

    uint32_t row = find_site(reading, line, &parsed, LOG_ENDS);
    const struct site *site = &reading->run->sites.items[row];

    if (UNLIKELY(reading->marks.moving != MARK_SETTLED) && !role_is_flag(site->role))
        marks_follow(&reading->marks, parsed.tick, site->role == ROLE_PIPE_NOP);
    if (LIKELY(!site->ignored))
        *array_push(&reading->ends) =
            (struct end_line){parsed.tick, group_of(reading, &parsed, row)};
    else if (site->pipe == PIPE_USER_MARK)
        take_mark(reading, line, &parsed);
    return LINE_TAKEN;
}

static enum line_verdict take_miss(void *context, const struct log_line *line)
{
    struct reading *reading = context;
    struct core_run *run = reading->run;
    struct miss_line parsed;
    enum line_kind kind = grammar_miss(line, &parsed);
    const char *tail;

    if (kind != LINE_IS_WANTED)
        return verdict_on(kind);

    uint32_t site = map_get(&reading->miss_sites, parsed.pc);

    if (site == NO_ROW) {
        site = add_site(reading, parsed.pc,
                        pool_add(&run->names, parsed.address.text, parsed.address.length),
                        PIPE_CACHE_MISS);
        map_put(&reading->miss_sites, parsed.pc, site);
    }

    struct execution miss = keep_detail(run, copy_detail(run, line, parsed.detail, &tail), site);

    miss.start = parsed.tick;
    miss.end = parsed.tick + 1;
    *array_push(&run->executions) = miss;
    return LINE_TAKEN;
}

static bool read_instructions(struct reading *reading, const struct core_files *files,
                              struct error *error)
{
    struct core_run *run = reading->run;

    if (!log_read(&files->logs[LOG_STARTS], take_start, reading, &run->damage, error))
        return false;

    uint64_t bad_starts = run->damage.bad_lines.count;

    if (!log_read(&files->logs[LOG_ENDS], take_end, reading, &run->damage, error))
        return false;
    if (!reading->rules.pair_by_id)
        join_groups(reading);
    pair_instructions(run, &reading->ends, MAX_OF(run->sites.count, reading->groups.used),
                      run->damage.bad_lines.count - bad_starts);
    measures_take(run);
    return true;
}

bool core_run_read(struct core_run *run, const struct core_files *files, struct reading_rules rules,
                   struct error *error)
{
    struct reading reading = {.run = run, .rules = rules};

    *run = (struct core_run){0};

    bool readable = read_instructions(&reading, files, error);

    array_free(&reading.ends);
    marks_finish(&reading.marks, run);
    readable =
        readable && log_read(&files->logs[LOG_ICACHE], take_miss, &reading, &run->damage, error);
    if (readable) {
        sort_by_end(run->executions.items, run->executions.count);
        pair_flags(run);
    }
    for (size_t i = 0; i < MARK_COUNT; i++)
        map_free(&reading.mark_sites[i]);
    map_free(&reading.groups);
    map_free(&reading.miss_sites);
    map_free(&reading.first_sites);
    array_free(&reading.roles);
    return readable;
}

void core_run_free(struct core_run *run)
{
    array_free(&run->flags);
    array_free(&run->executions);
    array_free(&run->sites);
    array_free(&run->details);
    pool_free(&run->names);
}
