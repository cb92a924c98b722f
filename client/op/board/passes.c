/* The records of the pass files, merged into a row for each block and core. */
#include "client/op/board/load.h"

#include "client/base/map.h"
#include "common/ascend/device_layouts.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

struct pass_file {
    char name[NAME_MAX];
    bool readable;
    size_t rows;
    size_t damaged;
    size_t cut_bytes;
};

static struct board_core *find_row(struct board_kernel *kernel, struct map *rows, uint16_t block,
                                   enum core_kind kind, uint16_t sub_block)
{
    struct board_core *core =
        map_item(rows, map_key(block, (uint32_t)kind << 16 | sub_block), &kernel->cores,
                 .block = block, .sub_block = sub_block, .kind = kind);

    if (!core->name[0])
        snprintf(core->name, sizeof(core->name), "%s%u", kind == CORE_CUBE ? "cube" : "vector",
                 sub_block);
    return core;
}

static void take_record(struct board_kernel *kernel, struct map *rows, uint32_t pass,
                        const char *bytes, struct pass_file *file)
{
    struct stars_pmu record = {0};

    if (kernel->soc.family == OP_FAMILY_310P) {
        memcpy(&record.cycles, bytes + offsetof(struct hwts_pmu, cycles), sizeof(record.cycles));
        memcpy(record.counters, bytes + offsetof(struct hwts_pmu, counters),
               sizeof(record.counters));
    } else {
        memcpy(&record, bytes, sizeof(record));
        file->damaged += record.head.magic != DEVICE_MAGIC;
        if (record.head.magic != DEVICE_MAGIC || record.head.function != FUNCTION_BLOCK_PMU)
            return;
    }

    struct board_core *core =
        find_row(kernel, rows, record.block, record.on_vector_core ? CORE_VECTOR : CORE_CUBE,
                 record.sub_block);

    if (core->passes >> pass & 1)
        return;
    core->passes |= 1U << pass;
    file->rows++;
    memcpy(core->counters[pass], record.counters, sizeof(record.counters));
    core->physical = record.core;
    if (pass + 1 == kernel->collection.plan.count) {
        core->cycles = record.cycles;
        core->start_ticks = record.start;
        core->end_ticks = record.end;
    }
}

static void read_pass(struct board_kernel *kernel, struct map *rows, uint32_t pass,
                      struct pass_file *file)
{
    size_t size = 0, record_size = kernel->soc.chip->task_pmu_size;

    snprintf(file->name, sizeof(file->name), OP_DUMP_PASS_FORMAT, pass + 1);

    char *data = board_read_optional(kernel, file->name, &size);

    if (!data)
        return;
    file->readable = true;
    file->cut_bytes = size % record_size;
    for (size_t at = 0; at + record_size <= size; at += record_size)
        take_record(kernel, rows, pass, data + at, file);
    free(data);
}

static void drop_pass(struct board_kernel *kernel, uint32_t pass, const struct pass_file *file,
                      size_t expected)
{
    bool last = pass + 1 == kernel->collection.plan.count;
    const char *loss =
        last ? "its columns, the blocks' times and all rates are NA" : "its columns are NA";

    if (!file->readable)
        text_list_format(&kernel->warnings, "%s is missing, so %s.", file->name, loss);
    else
        text_list_format(&kernel->warnings, "%s is %s: it has %zu of %zu records, so %s.",
                         file->name, file->damaged ? "damaged" : "cut short", file->rows, expected,
                         loss);
    array_each (core, &kernel->cores) {
        core->passes &= ~(1U << pass);
        if (last)
            core->cycles = core->start_ticks = core->end_ticks = 0;
    }
}

static void index_events(struct board_kernel *kernel, uint32_t pass)
{
    for (int kind = 0; kind < CORE_KIND_COUNT; kind++) {
        for (size_t slot = 0; slot < OP_PASS_SLOTS; slot++) {
            uint16_t event = kernel->collection.plan.passes[pass].events[kind][slot];

            if (event && event < BOARD_EVENT_LIMIT && !kernel->slots[kind][event])
                kernel->slots[kind][event] = (uint8_t)(1 + pass * OP_PASS_SLOTS + slot);
        }
    }
}

static int compare_cores(const void *first, const void *second)
{
    const struct board_core *a = first, *b = second;

    return a->block != b->block ? (a->block < b->block ? -1 : 1) : strcmp(a->name, b->name);
}

static void classify(struct board_kernel *kernel)
{
    bool cube = board_count_cores(kernel, CORE_CUBE);
    bool vector = board_count_cores(kernel, CORE_VECTOR);
    uint32_t blocks = 0;

    if (kernel->soc.family == OP_FAMILY_310P) {
        kernel->type = BOARD_TYPE_AI_CORE;
        return;
    }
    if (cube || vector)
        kernel->type = !vector ? BOARD_TYPE_CUBE : cube ? BOARD_TYPE_MIX : BOARD_TYPE_VECTOR;
    array_each (core, &kernel->cores)
        blocks += core == kernel->cores.items || core->block != core[-1].block;
    if (blocks && blocks < kernel->blocks)
        text_list_format(&kernel->warnings,
                         "The passes have records of only %u of the %u blocks; the others have no "
                         "rows.",
                         blocks, kernel->blocks);
}

void board_read_passes(struct board_kernel *kernel)
{
    struct pass_file files[OP_MAX_PASSES] = {0};
    uint32_t count = kernel->collection.plan.count;
    struct map rows = {0};
    size_t expected = 1;

    for (uint32_t pass = 0; pass < count; pass++) {
        read_pass(kernel, &rows, pass, &files[pass]);
        expected = MAX_OF(expected, files[pass].rows);
    }
    map_free(&rows);
    for (uint32_t pass = 0; pass < count; pass++) {
        if (files[pass].rows < expected) {
            drop_pass(kernel, pass, &files[pass], expected);
            continue;
        }
        index_events(kernel, pass);
        if (files[pass].cut_bytes || files[pass].damaged)
            text_list_format(
                &kernel->warnings, "%s has %zu bytes that are no whole record.", files[pass].name,
                files[pass].cut_bytes + files[pass].damaged * kernel->soc.chip->task_pmu_size);
    }
    array_keep(core, &kernel->cores, core->passes);
    if (kernel->cores.count > expected)
        text_list_format(&kernel->warnings,
                         "The passes have records of different blocks; what a block lacks is NA.");
    if (kernel->cores.count)
        qsort(kernel->cores.items, kernel->cores.count, sizeof(struct board_core), compare_cores);
    classify(kernel);
}
