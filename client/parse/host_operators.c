/* Makes an operator's row from its notes, once for each distinct operator. */
#include "client/parse/host.h"

#include "client/parse/decimal.h"
#include "common/text.h"

#define RECIPE_WORDS (sizeof(struct recipe) / sizeof(uint32_t))

struct tensor_texts {
    struct byte_list shapes;
    struct byte_list types;
    struct byte_list formats;
    size_t count;
};

static void append_enum(struct byte_list *text, enum ascend_enum which, uint32_t value)
{
    const char *name = ascend_enum_name(which, value);

    if (name)
        bytes_append(text, name);
    else
        decimal_append(text, "", value);
}

static void append_tensor(struct tensor_texts *texts, const struct host_tensor *tensor)
{
    bool undefined = tensor->format == UINT32_MAX;
    uint16_t sub_format = undefined ? 0 : (uint16_t)(tensor->format >> 8);

    if (texts->count++ > 0) {
        bytes_append(&texts->shapes, ";");
        bytes_append(&texts->types, ";");
        bytes_append(&texts->formats, ";");
    }
    for (size_t i = 0; i < HOST_TENSOR_DIMENSIONS && tensor->shape[i]; i++)
        decimal_append(&texts->shapes, i ? "," : "", tensor->shape[i]);
    append_enum(&texts->types, ASCEND_DATA_TYPE, tensor->dtype);
    append_enum(&texts->formats, ASCEND_FORMAT, undefined ? UINT32_MAX : (uint8_t)tensor->format);
    if (sub_format)
        decimal_append(&texts->formats, ":", sub_format);
}

static string_id intern(struct host_parser *parser, struct byte_list *text)
{
    string_id id = pool_add(&parser->capture->strings, text->items, text->count);

    array_free(text);
    return id;
}

static struct tensor_list list_tensors(struct host_parser *parser, bool outputs)
{
    struct tensor_texts texts = {0};
    struct tensor_list list = {STRING_NA, STRING_NA, STRING_NA};

    for (size_t word = RECIPE_WORDS; word < parser->recipe_words.count; word++) {
        struct string fact = pool_get(&parser->facts, parser->recipe_words.items[word]);
        const struct host_tensor *tensors = (const void *)fact.text;

        for (size_t i = 0; i < fact.length / sizeof *tensors; i++)
            if (tensors[i].is_output == outputs)
                append_tensor(&texts, &tensors[i]);
    }
    if (texts.count > 0) {
        list.shapes = intern(parser, &texts.shapes);
        list.types = intern(parser, &texts.types);
        list.formats = intern(parser, &texts.formats);
    }
    return list;
}

static void apply_shape(struct operator_info *op, struct kernel_shape shape)
{
    op->grid = shape.grid;
    op->block = shape.block;
    if (shape.grid == STRING_NA) {
        op->blocks = shape.blocks;
        op->mix_blocks = shape.mix_blocks;
    }
}

static void classify(const struct capture *capture, struct operator_info *op, uint32_t task_type)
{
    const char *name = capture_cstr(capture, op->name);
    bool vector_collective = text_ends_with(name, "AivKernel");

    op->schedules = text_ends_with(name, SCHEDULER_SUFFIX);
    op->computes = !op->schedules && !vector_collective;
    op->listed = task_type != OP_TASK_WRITE_BACK && task_type != OP_TASK_INVALID &&
                 task_type != OP_TASK_HCCL_AI_CPU &&
                 (task_type != OP_TASK_COMMUNICATION || vector_collective);
}

/* Returns the task type, or NO_ROW. */
static uint32_t add_details(struct host_parser *parser, const struct recipe *recipe,
                            struct operator_info *op)
{
    uint32_t task_type = recipe->task_type;

    op->type = recipe->fallback_type;
    op->attributes = recipe->attributes;
    if (recipe->basics != NO_ROW) {
        struct operator_basics basics = host_fact(parser, recipe->basics, struct operator_basics);

        op->type = basics.type;
        op->state = basics.state;
        op->hf32 = basics.hf32;
        operator_set_blocks(op, basics.block_dim);
        if (task_type == NO_ROW)
            task_type = basics.task_type;
    }
    if (task_type != NO_ROW)
        op->task_type = host_enum_name(parser, ASCEND_OP_TASK_TYPE, task_type);
    op->inputs = list_tensors(parser, false);
    op->outputs = list_tensors(parser, true);
    return task_type;
}

uint32_t host_operator(struct host_parser *parser, const struct recipe *recipe,
                       struct note_range notes)
{
    struct capture *capture = parser->capture;
    struct row_list *words = &parser->recipe_words;

    words->count = 0;
    memcpy(array_extend(words, RECIPE_WORDS), recipe, sizeof *recipe);
    for (const struct note *note = notes.first; note != notes.end; note++)
        if (note->kind == NOTE_TENSORS)
            *array_push(words) = note->value;
    uint32_t row = pool_add(&parser->recipes, words->items, words->count * sizeof *words->items);
    if (row < capture->operators.count)
        return row;

    struct operator_info op = operator_unknown;
    op.name = recipe->name;
    classify(capture, &op, capture->level0 ? NO_ROW : add_details(parser, recipe, &op));
    if (recipe->shape != NO_ROW)
        apply_shape(&op, host_fact(parser, recipe->shape, struct kernel_shape));
    *array_push(&capture->operators) = op;
    return row;
}
