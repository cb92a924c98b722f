#include "client/probe/torch/shapes.h"

#include "common/bytes.h"
#include "common/framework_record.h"

#include <stdlib.h>
#include <string.h>

enum {
    TENSOR_HEAD_BYTES = 2,
    MARK_BYTES = 1,
    FIRST_CAPACITY = 1024,
};

_Static_assert(FIRST_CAPACITY >=
                   TENSOR_HEAD_BYTES + FRAMEWORK_MAX_RANK * FRAMEWORK_MAX_DIGITS + MARK_BYTES,
               "growing once must make room for any tensor");

struct encoder {
    struct torch_shapes *shapes;
    const struct torch_library *library;
    const struct torch_layout *layout;
    size_t limit;
};

struct value_vector {
    const struct torch_value *first, *end;
};

static void read_member(void *copy, size_t size, const void *object, size_t offset)
{
    memcpy(copy, (const char *)object + offset, size);
}

__attribute__((cold)) static bool grow(struct torch_shapes *shapes)
{
    size_t capacity = shapes->capacity ? 2 * shapes->capacity : FIRST_CAPACITY;
    uint8_t *bytes = realloc(shapes->bytes, capacity);

    if (!bytes)
        return false;
    shapes->bytes = bytes;
    shapes->capacity = capacity;
    return true;
}

static uint8_t *put_dimension(uint8_t *out, uint64_t size)
{
    for (; size >= FRAMEWORK_DIGIT_CONTINUES; size >>= FRAMEWORK_DIGIT_BITS)
        *out++ = (uint8_t)(size | FRAMEWORK_DIGIT_CONTINUES);
    *out++ = (uint8_t)size;
    return out;
}

/* Symbolic sizes are kept among a tensor's extras, and leave its shape at the default, [0]. */
static inline bool has_plain_shape(const struct encoder *encoder, const char *tensor, size_t rank)
{
    const struct torch_layout *layout = encoder->layout;

    if (rank == 1 && load_u64(tensor, layout->tensor_rank + sizeof(rank)) == 0 &&
        layout->tensor_extras && load_u64(tensor, layout->tensor_extras))
        return false;
    return rank <= FRAMEWORK_MAX_RANK &&
           load_u64(tensor, 0) != (uintptr_t)encoder->library->nested_tensor_methods;
}

/* False when there is no room. */
static inline bool add_tensor(const struct encoder *encoder, const char *tensor)
{
    struct torch_shapes *shapes = encoder->shapes;

    if (!tensor || tensor == encoder->library->undefined_tensor)
        return true;

    size_t rank = load_u64(tensor, encoder->layout->tensor_rank);
    uint16_t dtype = load_u16(tensor, encoder->layout->tensor_dtype);
    bool plain = has_plain_shape(encoder, tensor, rank);
    size_t dimensions = plain ? rank : 0;
    size_t end =
        shapes->length + TENSOR_HEAD_BYTES + dimensions * FRAMEWORK_MAX_DIGITS + MARK_BYTES;

    if (end > encoder->limit || (end > shapes->capacity && !grow(shapes)))
        return false;

    const uint64_t *sizes = (const void *)(tensor + encoder->layout->tensor_rank + sizeof(rank));
    uint8_t *out = shapes->bytes + shapes->length;

    if (dimensions > TORCH_INLINE_RANK)
        read_member(&sizes, sizeof(sizes), sizes, 0);
    *out++ = dtype < FRAMEWORK_DTYPE_UNKNOWN ? (uint8_t)dtype : FRAMEWORK_DTYPE_UNKNOWN;
    *out++ = plain ? (uint8_t)rank : FRAMEWORK_RANK_UNKNOWN;
    for (size_t i = 0; i < dimensions; i++)
        out = put_dimension(out, sizes[i]);
    shapes->length = (size_t)(out - shapes->bytes);
    return true;
}

static bool add_list(const struct encoder *encoder, const void *list)
{
    struct value_vector items;

    read_member(&items, sizeof(items), list, encoder->layout->list_values);
    for (const struct torch_value *item = items.first; item < items.end; item++) {
        if (item->tag == TORCH_TAG_NONE)
            continue;
        /* Lists hold one type, and one of numbers may be long. */
        if (item->tag != encoder->layout->tensor_tag)
            break;
        if (!add_tensor(encoder, item->payload))
            return false;
    }
    return true;
}

/* TorchScript hands over its whole stack, of which only the last `own_count` are the call's. */
static inline void add_values(struct torch_shapes *shapes, const struct torch_library *library,
                              const struct torch_layout *layout, const struct torch_value *values,
                              size_t count, size_t own_count)
{
    const struct encoder encoder = {shapes, library, layout,
                                    shapes->length + FRAMEWORK_MAX_TENSOR_BYTES};
    bool fits = true;

    for (size_t i = own_count < count ? count - own_count : 0; fits && i < count; i++) {
        if (values[i].tag == layout->tensor_tag)
            fits = add_tensor(&encoder, values[i].payload);
        else if (values[i].tag == layout->list_tag && values[i].payload)
            fits = add_list(&encoder, values[i].payload);
    }
    if (!fits && shapes->length < shapes->capacity)
        shapes->bytes[shapes->length++] = FRAMEWORK_MORE_TENSORS;
}

void torch_shapes_add_inputs(struct torch_shapes *shapes, const struct torch_library *library,
                             const struct torch_layout *layout, const struct torch_call *call)
{
    struct {
        const struct torch_value *first;
        size_t count;
    } inputs;

    read_member(&inputs, sizeof(inputs), call, layout->call_inputs);
    add_values(shapes, library, layout, inputs.first, inputs.count,
               library->input_count ? library->input_count(call) : inputs.count);
}

void torch_shapes_add_outputs(struct torch_shapes *shapes, const struct torch_library *library,
                              const struct torch_layout *layout, const struct torch_call *call)
{
    struct value_vector outputs;

    read_member(&outputs, sizeof(outputs), call, layout->call_outputs);

    size_t count = (size_t)(outputs.end - outputs.first);

    add_values(shapes, library, layout, outputs.first, count,
               library->output_count ? library->output_count(call) : count);
}
