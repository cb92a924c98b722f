/* The BLOCK process of trace.json: each core's time, and the spans between its stamps. */
#include "client/op/addresses.h"
#include "client/op/board/load.h"
#include "client/op/board/trace.h"
#include "client/op/source_lines.h"
#include "common/xalloc.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    FIRST_VECTOR_CORE = 25,
    OLD_FIRST_CUBE_BLOCK = 50,
    FIRST_USER_MARK = 0xffff,
    CORES_PER_BLOCK = 3,
};

static const struct trace_name library_marks[] = {
    {0x1000, "INIT"},
    {0x1010, "COMMIT"},
    {0x1020, "WAIT"},
    {0x1030, "QUERY"},
    {0x1040, "FINALIZE"},
    {0x1050, "GROUP_SYNC"},
    {0x1060, "GET_WINDOW_IN"},
    {0x1062, "GET_WINDOW_OUT"},
    {0x1064, "GET_RANK_ID"},
    {0x1066, "GET_RANK_DIM"},
    {0x1068, "SET_CCTILING"},
    {0x1100, "ALL_REDUCE_PREPARE"},
    {0x1110, "ALL_GATHER_PREPARE"},
    {0x1120, "REDUCE_SCATTER_PREPARE"},
    {0x1130, "ALL_TO_ALL_PREPARE"},
    {0x1140, "ALL_TO_ALL_V_PREPARE"},
    {0},
};

static const struct trace_name lccl_marks[] = {{0, "OVERALL"}, {1, "INIT"}, {2, "PROCESS"}, {0}};

struct stamp {
    uint64_t ticks, pc;
    uint32_t mark;
    enum core_kind kind;
    uint32_t number; /* among the kernel's cores of that kind */
    uint32_t operation;
};

struct marks {
    struct trace *trace;
    struct ARRAY_OF(struct stamp) stamps;
    struct map cores;  /* by kind and number */
    struct map opened; /* the stamp that opened a span, by core and mark */
    struct source_lines *lines;
};

/* LCCL and old runtimes give no physical core, and number the cube blocks from 50. */
static void set_old_core(struct stamp *stamp, uint32_t block)
{
    stamp->kind = block >= OLD_FIRST_CUBE_BLOCK ? CORE_CUBE : CORE_VECTOR;
    stamp->number = stamp->kind == CORE_CUBE ? block - OLD_FIRST_CUBE_BLOCK : block;
}

static void decode_lccl(struct marks *marks, const struct op_lccl_record *records, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        struct stamp *stamp = array_push(&marks->stamps);

        *stamp = (struct stamp){records[i].ticks, records[i].pc, records[i].mark,
                                .operation = records[i].operation};
        set_old_core(stamp, records[i].block);
    }
}

static void decode_stamps(struct marks *marks, const struct op_stamp_record *records, size_t count)
{
    bool only_cubes = marks->trace->kernel->type == BOARD_TYPE_CUBE, old_form = true;

    for (size_t i = 0; i < count; i++)
        old_form &= !records[i].core && (!only_cubes || records[i].block >= OLD_FIRST_CUBE_BLOCK);
    for (size_t i = 0; i < count; i++) {
        struct stamp *stamp = array_push(&marks->stamps);

        *stamp = (struct stamp){records[i].ticks, records[i].pc, records[i].mark,
                                records[i].core < FIRST_VECTOR_CORE ? CORE_CUBE : CORE_VECTOR,
                                .number = records[i].block};
        if (old_form)
            set_old_core(stamp, records[i].block);
    }
}

static void read_stamps(struct marks *marks)
{
    const struct board_kernel *kernel = marks->trace->kernel;
    struct error error;
    size_t size = 0;
    void *data = board_read_file(kernel, OP_DUMP_STAMPS, &size, &error);

    if (data && kernel->is_lccl)
        decode_lccl(marks, data, size / sizeof(struct op_lccl_record));
    else if (data)
        decode_stamps(marks, data, size / sizeof(struct op_stamp_record));
    free(data);
}

static struct trace_span span_on(const struct board_core *core)
{
    bool cube = core->kind == CORE_CUBE;
    struct trace_span span = {
        .process = "BLOCK",
        .name = cube ? "cube time" : "vector time",
        .colour = core->kind,
        .start = core->start_ticks,
        .end = core->end_ticks,
        .order = 1 + core->block * CORES_PER_BLOCK + (cube ? 0 : 1 + core->sub_block),
    };

    snprintf(span.thread, sizeof(span.thread), "core%u.%s%u", core->block,
             cube ? "cubecore" : "veccore", core->sub_block);
    return span;
}

static void put_code(struct marks *marks, uint64_t pc)
{
    struct byte_list text = {0};
    struct source_stack stack;

    source_lines_find(marks->lines, pc - marks->trace->kernel->start_pc, &stack);
    for (size_t i = 0; i < stack.count; i++) {
        char *frame =
            xasprintf("%s%s:%u", i ? "\n" : "", stack.frames[i].file, stack.frames[i].line);

        bytes_append(&text, frame);
        free(frame);
    }
    *array_push(&text) = '\0';
    json_put_string(marks->trace->json, "code", text.items);
    array_free(&text);
}

static void put_mark(struct marks *marks, struct trace_span *span, const struct stamp *opening)
{
    struct trace *trace = marks->trace;

    span->start = opening->ticks;
    if (!trace_begin_span(trace, span))
        return;
    put_code(marks, opening->pc);
    address_put(trace->json, trace->kernel->is_lccl ? "curPc" : "pc_addr", opening->pc);
    if (trace->kernel->is_lccl)
        board_put_count(trace->json, "operationType", opening->operation);
    trace_end_span(trace, span);
}

/* The library opens with an even mark and closes with the next; other marks take turns. */
static void take_stamp(struct marks *marks, uint32_t index)
{
    const struct board_kernel *kernel = marks->trace->kernel;
    const struct stamp *stamp = &marks->stamps.items[index];
    uint32_t row = map_get(&marks->cores, map_key(stamp->kind, stamp->number));
    bool users = !kernel->is_lccl && stamp->mark >= FIRST_USER_MARK;
    bool takes_turns = users || kernel->is_lccl;
    uint32_t mark = takes_turns ? stamp->mark : stamp->mark & ~1U;
    const struct trace_name *table = kernel->is_lccl ? lccl_marks : library_marks;
    const struct trace_name *known = trace_find_name(table, mark);
    char number[BOARD_NUMBER_SIZE];

    if (row == NO_ROW || (!users && !known->name))
        return;

    struct trace_span span = span_on(&kernel->cores.items[row]);

    /* The file may hold the stamps of every pass; the block's ticks are those of the last. */
    if (stamp->ticks < span.start || stamp->ticks > span.end)
        return;

    uint32_t opening = map_take(&marks->opened, map_key(row, mark));

    if (takes_turns ? opening == NO_ROW : stamp->mark == mark) {
        map_put(&marks->opened, map_key(row, mark), opening == NO_ROW ? index : opening);
    } else if (opening != NO_ROW) {
        snprintf(number, sizeof(number), "%u", mark);
        span.name = users ? number : known->name;
        span.colour = 2 + (users ? mark : (size_t)(known - table));
        span.end = stamp->ticks;
        put_mark(marks, &span, &marks->stamps.items[opening]);
    }
}

void trace_put_blocks(struct trace *trace)
{
    const struct board_kernel *kernel = trace->kernel;
    struct marks marks = {.trace = trace};
    uint32_t vectors_per_block = 1;
    struct error error;

    array_each (core, &kernel->cores)
        vectors_per_block = MAX_OF(vectors_per_block, core->sub_block + 1);
    for (uint32_t row = 0; row < kernel->cores.count; row++) {
        const struct board_core *core = &kernel->cores.items[row];
        struct trace_span span = span_on(core);
        uint32_t number = core->kind == CORE_CUBE
                              ? core->block
                              : core->block * vectors_per_block + core->sub_block;

        map_put(&marks.cores, map_key(core->kind, number), row);
        if (trace_begin_span(trace, &span))
            trace_end_span(trace, &span);
    }
    read_stamps(&marks);
    marks.lines = marks.stamps.count ? source_lines_open(kernel->dump, &error) : NULL;
    for (uint32_t i = 0; i < marks.stamps.count; i++)
        take_stamp(&marks, i);
    source_lines_close(marks.lines);
    array_free(&marks.stamps);
    map_free(&marks.cores);
    map_free(&marks.opened);
}
