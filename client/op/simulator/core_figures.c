#include "client/op/simulator/core_figures.h"

#include "client/base/sort.h"
#include "common/csv_writer.h"
#include "common/number_text.h"

#include <math.h>

enum {
    CSV_DECIMALS = 6
};

struct ranked {
    uint64_t cycles;
    uint64_t tie;
    uint32_t row;
};

struct ranking ARRAY_OF(struct ranked);

DEFINE_SORT(sort_ranked, struct ranked,
            a->cycles != b->cycles ? a->cycles > b->cycles : a->tie < b->tie)

static void add_code(struct core_figures *figures, const struct source_stack *stack,
                     bool synchronises, struct byte_list *text)
{
    struct site_code code = {.first_frame = (uint32_t)figures->frames.count,
                             .synchronises = synchronises};

    text->count = 0;
    for (const struct source_frame *frame = stack->frames; frame < stack->frames + stack->count;
         frame++) {
        char number[NUMBER_TEXT_MAX];

        bytes_append(text, text->count ? "\n" : "");

        size_t begin = text->count;

        *put_uint(put_literal(number, ":"), frame->line) = '\0';
        bytes_append(text, frame->file);
        bytes_append(text, number);
        if (frame->in_toolkit)
            continue;

        string_id line = pool_add(&figures->lines, text->items + begin, text->count - begin);

        if (line == figures->line_totals.count)
            *array_push(&figures->line_totals) = (struct totals){0};
        *array_push(&figures->frames) = line;
        code.frame_count++;
    }
    code.stack = pool_add(&figures->stacks, text->items, text->count);
    *array_push(&figures->codes) = code;
}

static void add_execution(struct core_figures *figures, const struct site *site,
                          struct site *leader, const struct execution *execution)
{
    const struct site_code *code = &figures->codes.items[execution->site];
    struct core_times *times = &figures->times;

    leader->detail = execution->detail;
    leader->table_pipe = site->pipe;
    totals_add(&leader->totals, execution);
    for (uint32_t i = code->first_frame; i < code->first_frame + code->frame_count; i++)
        totals_add(&figures->line_totals.items[figures->frames.items[i]], execution);
    if (site->pipe == PIPE_USER_MARK)
        return;
    times->instructions++;
    times->first_start = MIN_OF(times->first_start, execution->start);
    times->last_end = MAX_OF(times->last_end, execution->end);
    coverage_add(&times->running, execution);
    if (!code->synchronises)
        coverage_add(&times->busy[site->pipe], execution);
}

void core_figures_make(struct core_figures *figures, struct core_run *run,
                       struct source_lines *lines, uint64_t start_pc)
{
    struct byte_list text = {0};
    struct source_stack stack;

    *figures = (struct core_figures){.times.first_start = UINT64_MAX};
    array_each (site, &run->sites) {
        source_lines_find(lines, site->pc - start_pc, &stack);
        add_code(figures, &stack, opcode_synchronises(site_name(run, site)), &text);
    }
    array_free(&text);
    /* Backwards, for the unions, and so that the first execution's detail is what stays. */
    for (size_t i = run->executions.count; i-- > 0;) {
        const struct execution *execution = &run->executions.items[i];
        struct site *site = &run->sites.items[execution->site];

        if (site->pipe != PIPE_CACHE_MISS)
            add_execution(figures, site, &run->sites.items[site->leader], execution);
    }
}

void core_figures_free(struct core_figures *figures)
{
    array_free(&figures->codes);
    array_free(&figures->frames);
    array_free(&figures->line_totals);
    pool_free(&figures->lines);
    pool_free(&figures->stacks);
}

float table_microseconds(uint64_t ticks, uint32_t megahertz)
{
    return (float)(round((double)ticks / megahertz * 100) / 100);
}

static void write_totals(struct out_buffer *out, const struct totals *totals, uint32_t megahertz)
{
    char *at = out_reserve(out, 4 * (size_t)NUMBER_TEXT_MAX);

    at = put_uint(put_literal(at, ","), totals->calls);
    at = put_uint(put_literal(at, ","), totals->cycles);
    out_commit(out, put_fixed(put_literal(at, ","),
                              table_microseconds(totals->running.ticks, megahertz), CSV_DECIMALS));
}

static void write_instruction(struct out_buffer *out, const struct core_run *run,
                              const struct site *site, uint32_t megahertz)
{
    const char *name = site_name(run, site), *detail = run->details.items + site->detail;

    csv_write_text(out, name, strlen(name));
    out_commit(out, put_uint(put_literal(out_reserve(out, 1 + NUMBER_TEXT_MAX), ","), site->pc));
    out_literal(out, ",");
    out_literal(out, pipe_rows[site->table_pipe].name);
    write_totals(out, &site->totals, megahertz);
    /* A detail is always quoted. It holds no quote, and only these two would start a formula. */
    out_literal(out, *detail == '=' || *detail == '-' ? ",\"'" : ",\"");
    out_write(out, detail, strlen(detail));
    out_literal(out, "\"\n");
}

void core_figures_write_instructions(struct out_buffer *out, const struct core_run *run,
                                     uint32_t megahertz)
{
    struct ranking ranking = {0};

    array_each (site, &run->sites)
        if (site->totals.calls)
            *array_push(&ranking) =
                (struct ranked){site->totals.cycles, site->pc, (uint32_t)(site - run->sites.items)};
    sort_ranked(ranking.items, ranking.count);
    out_literal(out, "instr,addr,pipe,call_count,cycles,running_time(us),detail\n");
    array_each (ranked, &ranking)
        write_instruction(out, run, &run->sites.items[ranked->row], megahertz);
    array_free(&ranking);
}

void core_figures_write_lines(struct out_buffer *out, const struct core_figures *figures,
                              uint32_t megahertz)
{
    struct ranking ranking = {0};

    for (uint32_t row = 0; row < figures->line_totals.count; row++)
        if (figures->line_totals.items[row].calls)
            *array_push(&ranking) =
                (struct ranked){figures->line_totals.items[row].cycles, row, row};
    sort_ranked(ranking.items, ranking.count);
    out_literal(out, "code,call_count,cycles,running_time(us)\n");
    array_each (ranked, &ranking) {
        struct string code = pool_get(&figures->lines, ranked->row);

        csv_write_text(out, code.text, code.length);
        write_totals(out, &figures->line_totals.items[ranked->row], megahertz);
        out_literal(out, "\n");
    }
    array_free(&ranking);
}
