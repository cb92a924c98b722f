/* The kernel's basic information and the load on its compute units. */
#include "client/op/board/advice.h"
#include "client/op/board/views.h"

#include <math.h>
#include <stdio.h>

#define DURATION "Duration (\u03bcs)"

enum unit {
    UNIT_MICROSECONDS = 0,
    UNIT_INSTRUCTIONS = 1,
    UNIT_PERCENT = 3,
};

static const struct load_row {
    enum core_kind kind;
    const char *name;
    enum board_count count;
    enum unit unit;
} load_rows[] = {
    {CORE_CUBE, "Cube All Active", COUNT_CUBE_TYPED, UNIT_PERCENT},
    {CORE_CUBE, "Cube FP", COUNT_CUBE_FLOAT, UNIT_PERCENT},
    {CORE_CUBE, "Cube INT", COUNT_CUBE_INTEGER, UNIT_PERCENT},
    {CORE_CUBE, "Cube Wait", COUNT_CUBE_WAIT, UNIT_PERCENT},
    {CORE_CUBE, "Cube All Active", COUNT_CUBE_INSTRUCTIONS, UNIT_INSTRUCTIONS},
    {CORE_CUBE, "Cube FP", COUNT_CUBE_FLOAT_INSTRUCTIONS, UNIT_INSTRUCTIONS},
    {CORE_CUBE, "Cube INT", COUNT_CUBE_INTEGER_INSTRUCTIONS, UNIT_INSTRUCTIONS},
    {CORE_VECTOR, "Vector All Active", COUNT_VECTOR_BUSY, UNIT_PERCENT},
    {CORE_VECTOR, "Vector All Active", COUNT_VECTOR_INSTRUCTIONS, UNIT_INSTRUCTIONS},
    {CORE_VECTOR, "Vector S32", COUNT_VECTOR_S32, UNIT_INSTRUCTIONS},
    {CORE_VECTOR, "Vector FP32", COUNT_VECTOR_FP32, UNIT_INSTRUCTIONS},
    {CORE_VECTOR, "Vector FP16", COUNT_VECTOR_FP16, UNIT_INSTRUCTIONS},
    {CORE_VECTOR, "Vector S16", COUNT_VECTOR_S16, UNIT_INSTRUCTIONS},
    {CORE_VECTOR, "Vector Misc", COUNT_VECTOR_MISC, UNIT_INSTRUCTIONS},
    {CORE_VECTOR, "Vector Fusion", COUNT_VECTOR_FUSION, UNIT_INSTRUCTIONS},
    {CORE_VECTOR, "Vector DB Para", COUNT_VECTOR_PARALLEL, UNIT_INSTRUCTIONS},
    {CORE_VECTOR, "Vector All Block", COUNT_ANY_CONFLICT, UNIT_INSTRUCTIONS},
    {CORE_VECTOR, "Vector Bank Group Conflict Block", COUNT_BANK_GROUP_CONFLICT, UNIT_INSTRUCTIONS},
    {CORE_VECTOR, "Vector Bank Conflict Block", COUNT_BANK_CONFLICT, UNIT_INSTRUCTIONS},
    {CORE_VECTOR, "Vector VALU Resource Conflict Block", COUNT_RESOURCE_CONFLICT,
     UNIT_INSTRUCTIONS},
    {CORE_VECTOR, "Vector MTE Urgent Request Block", COUNT_MTE_CONFLICT, UNIT_INSTRUCTIONS},
    {CORE_VECTOR, "Vector Wait", COUNT_VECTOR_WAIT, UNIT_MICROSECONDS},
};

static void put_time(const struct board_kernel *kernel, struct json_writer *json,
                     const struct board_core *core)
{
    board_put_real(json, NULL, core ? board_core_time(kernel, core) : NAN);
}

static void put_durations(const struct board_kernel *kernel, struct json_writer *json)
{
    static const char *const plain[] = {"Block ID", "Core Type", DURATION};
    static const char *const mixed[] = {"Block ID", "Cube0 " DURATION, "Vector0 " DURATION,
                                        "Vector1 " DURATION};
    bool mix = kernel->type == BOARD_TYPE_MIX;
    size_t skipped = kernel->soc.family == OP_FAMILY_310P;
    size_t columns = mix ? COUNT_OF(mixed) : COUNT_OF(plain) - skipped, rows = 1;

    json_open(json, mix ? "mix_block_detail" : "block_detail", '{');
    board_put_texts(json, "head_name", mix ? mixed : plain + skipped, columns);
    json_open(json, "row", '[');
    for (struct board_block block = {0}; board_next_block(kernel, &block); rows++) {
        json_open(json, NULL, '{');
        json_open(json, "value", '[');
        if (!skipped)
            board_put_count(json, NULL, block.first->block);
        if (mix) {
            put_time(kernel, json, board_block_core(kernel, block, CORE_CUBE, 0));
            put_time(kernel, json, board_block_core(kernel, block, CORE_VECTOR, 0));
            put_time(kernel, json, board_block_core(kernel, block, CORE_VECTOR, 1));
        } else {
            json_put_string(json, NULL, board_type_name(kernel->type));
            put_time(kernel, json, block.first);
        }
        json_close(json, ']');
        json_close(json, '}');
    }
    json_close(json, ']');
    board_put_size(json, rows, columns);
    json_close(json, '}');
}

void board_view_basic(const struct board_kernel *kernel, struct json_writer *json)
{
    bool mix = kernel->type == BOARD_TYPE_MIX;
    struct text_list advice = {0};

    if (kernel->collection.simulated)
        text_list_format(&advice, BOARD_SIMULATED_NOTE);
    board_advise_frequency(kernel, &advice);
    json_open(json, NULL, '{');
    board_put_advice(json, &advice);
    if (!mix)
        put_durations(kernel, json);
    json_put_string(json, "block_dim", kernel->block_dim);
    json_put_string(json, "cur_freq", kernel->current_frequency);
    json_put_string(json, "device_id", kernel->device);
    visualize_put_float(json, "duration", kernel->duration);
    if (mix) {
        put_durations(kernel, json);
        board_put_count(json, "mix_block_dim", (double)board_count_cores(kernel, CORE_VECTOR));
    } else {
        json_put_string(json, "mix_block_dim", "");
    }
    json_put_string(json, "name", kernel->name);
    json_put_string(json, "op_type", board_type_name(kernel->type));
    json_put_string(json, "pid", kernel->pid);
    json_put_string(json, "rated_freq", kernel->rated_frequency);
    json_put_string(json, "soc", kernel->soc_name);
    json_close(json, '}');
}

static void put_load(const struct board_kernel *kernel, struct json_writer *json,
                     const struct board_core *core, const struct load_row *row)
{
    bool mix = kernel->type == BOARD_TYPE_MIX, share = row->unit == UNIT_PERCENT;
    double count = board_count(kernel, core, row->count);
    float percent = board_quotient(count, board_core_cycles(kernel, core)) * 100;
    char name[BOARD_NUMBER_SIZE];

    /* The chart's values are numbers, which cannot say NA. */
    if (share && isnan(percent))
        return;
    if (mix && share && row->kind == CORE_VECTOR)
        snprintf(name, sizeof(name), "%s%u", row->name, core->sub_block);
    else
        snprintf(name, sizeof(name), "%s", row->name);
    json_open(json, NULL, '{');
    board_put_block_id(kernel, json, "block_id", core);
    json_put_string(json, "block_type", mix ? core->name : board_type_name(kernel->type));
    json_put_string(json, "name", name);
    if (share)
        visualize_put_float(json, "origin_value", (float)count);
    json_put_int(json, "unit", row->unit);
    if (share)
        visualize_put_float(json, "value", percent);
    else if (row->unit == UNIT_MICROSECONDS)
        board_put_count(json, "value", truncf((float)count / kernel->megahertz));
    else
        board_put_count(json, "value", count);
    json_close(json, '}');
}

static void put_loads(const struct board_kernel *kernel, struct json_writer *json, bool shares)
{
    json_open(json, NULL, '{');
    board_put_texts(json, "advice", NULL, 0);
    json_open(json, "subblock_detail", '[');
    array_each (core, &kernel->cores) {
        for (const struct load_row *row = load_rows; row < load_rows + COUNT_OF(load_rows); row++) {
            if ((row->unit == UNIT_PERCENT) == shares &&
                board_core_acts_as(kernel, core, row->kind))
                put_load(kernel, json, core, row);
        }
    }
    json_close(json, ']');
    json_close(json, '}');
}

void board_view_load_chart(const struct board_kernel *kernel, struct json_writer *json)
{
    put_loads(kernel, json, true);
}

void board_view_load_table(const struct board_kernel *kernel, struct json_writer *json)
{
    put_loads(kernel, json, false);
}
