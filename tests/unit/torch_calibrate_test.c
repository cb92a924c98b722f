/* Calibration and shape reading against imitations of libtorch whose members lie elsewhere. */
#include "client/probe/torch/calibrate.h"
#include "client/probe/torch/peek.h"
#include "client/probe/torch/shapes.h"
#include "common/bytes.h"
#include "common/framework_record.h"
#include "common/macros.h"
#include "tests/unit/unit.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    OBJECT_WORDS = 72,
    NUMBER_TAG = 5,
    WORD = sizeof(uint64_t)
};

struct object {
    uint64_t words[OBJECT_WORDS];
};

static const struct torch_layout layouts[] = {
    {208, 224, 200, 24, 72, 176, 40, 1, 12},
    {208, 280, 200, 16, 56, 160, 32, 1, 14},
    {400, 48, 392, 40, 120, 18, 64, 3, 31},
};

static const struct torch_sample truths[] = {
    {0, 7, 3, {3, 5, 4}},
    {0, 7, 7, {2, 3, 1, 4, 1, 5, 300}},
    {0, 2, 2, {11, 6}},
    {0, 15, 0, {0}},
};

static const struct torch_layout *layout;
static struct torch_sample samples[COUNT_OF(truths)];
static struct object tensors[COUNT_OF(truths)];
static struct torch_callback callback;
static const char *current_name;
static bool registered;

static uint64_t add_callback(struct torch_callback added)
{
    callback = added;
    registered = true;
    return 1;
}

static void remove_callback(uint64_t handle)
{
    ck_assert_uint_eq(handle, 1);
    registered = false;
}

static const char *call_name(UNUSED const struct torch_call *call)
{
    return current_name;
}

static struct torch_library library = {
    .add_callback = add_callback, .remove_callback = remove_callback, .call_name = call_name};

/* Decoys: pointers to nowhere, each followed by a plausible count. */
static void fill_with_decoys(struct object *object)
{
    for (size_t i = 0; i < OBJECT_WORDS; i++)
        object->words[i] = i % 2 ? 2 : UINT64_C(0xdead000000000000) >> i % 56;
}

static void store_vector(void *object, size_t offset, const struct torch_value *first, size_t count)
{
    store_u64(object, offset, (uintptr_t)first);
    store_u64(object, offset + WORD, (uintptr_t)(first + count));
}

static void make_tensors(const struct torch_layout *chosen)
{
    layout = chosen;
    for (size_t i = 0; i < COUNT_OF(truths); i++) {
        char *tensor = (char *)&tensors[i];

        samples[i] = truths[i];
        samples[i].address = (uintptr_t)tensor;
        fill_with_decoys(&tensors[i]);
        store_u64(tensor, 0, (uintptr_t)&library);
        memset(tensor + layout->tensor_extras - WORD, 0, 2 * WORD);
        store_u16(tensor, layout->tensor_dtype, (uint16_t)truths[i].dtype);
        store_u64(tensor, layout->tensor_rank, truths[i].rank);
        if (truths[i].rank > TORCH_INLINE_RANK)
            store_u64(tensor, layout->tensor_rank + WORD, (uintptr_t)truths[i].sizes);
        else
            memcpy(tensor + layout->tensor_rank + WORD, truths[i].sizes, truths[i].rank * WORD);
    }
}

static struct torch_value tensor_value(size_t index)
{
    return (struct torch_value){&tensors[index], layout->tensor_tag};
}

static struct torch_value list_value(struct object *list, const struct torch_value *items,
                                     size_t count)
{
    fill_with_decoys(list);
    store_vector(list, layout->list_values, items, count);
    return (struct torch_value){list, layout->list_tag};
}

static const struct torch_call *make_call(const struct torch_value *inputs, size_t count)
{
    static struct object call;

    fill_with_decoys(&call);
    store_u64(&call, layout->call_inputs, (uintptr_t)inputs);
    store_u64(&call, layout->call_inputs + WORD, count);
    return (const struct torch_call *)&call;
}

/* Too large for registers, so the compiler returns it as C++ returns the context. */
struct hidden_result {
    struct torch_context *context;
    uint64_t rest[3];
};

static void run(const char *name, const struct torch_value *inputs, size_t count,
                const struct torch_value *output, int64_t sequence)
{
    const struct torch_call *call = make_call(inputs, count);

    current_name = name;
    store_u64((void *)call, layout->call_sequence, (uint64_t)sequence);
    ck_assert_ptr_null(
        ((struct hidden_result(*)(const struct torch_call *))callback.start)(call).context);
    if (output)
        store_vector((void *)call, layout->call_outputs, output, 1);
    callback.end(call, NULL);
}

enum flaw {
    NO_FLAW,
    NO_OPERATORS,
    NO_INPUTS,
    NO_OUTPUTS,
    ODD_LIST,
    ODD_SHAPE,
    ODD_DTYPE,
    NO_SEQUENCE
};

static const char *calibrate(const struct torch_layout *chosen, enum flaw flaw,
                             struct torch_layout *found)
{
    make_tensors(chosen);

    struct torch_value values[] = {tensor_value(0), tensor_value(1), tensor_value(0)};
    struct object list_object;
    struct torch_value list = list_value(&list_object, values + (flaw == ODD_LIST), 2);

    samples[2].sizes[1] += flaw == ODD_SHAPE;
    samples[2].dtype += flaw == ODD_DTYPE;
    torch_calibrate_begin(&library, samples, COUNT_OF(samples));
    run("aten::empty", NULL, 0, NULL, -1);
    if (flaw != NO_OPERATORS) {
        run("aten::type_as", values, flaw == NO_INPUTS ? 0 : 2, values, 0);
        run("aten::type_as", values + 1, 2, flaw == NO_OUTPUTS ? NULL : values + 1,
            flaw == NO_SEQUENCE ? 0 : -1);
        run("aten::atleast_1d", &list, 1, &list, 0);
    }
    return torch_calibrate_finish(found);
}

START_TEST(finds_any_layout)
{
    for (size_t i = 0; i < COUNT_OF(layouts); i++) {
        struct torch_layout found = {0};

        ck_assert_pstr_eq(calibrate(&layouts[i], NO_FLAW, &found), NULL);
        ck_assert_int_eq(memcmp(&found, &layouts[i], sizeof(found)), 0);
        ck_assert(!registered);
    }
}
END_TEST

START_TEST(names_what_it_cannot_find)
{
    static const char *const reasons[] = {
        [NO_OPERATORS] = "did not reach",
        [NO_INPUTS] = "inputs",
        [NO_OUTPUTS] = "outputs",
        [ODD_LIST] = "inputs",
        [ODD_SHAPE] = "shape",
        [ODD_DTYPE] = "dtype",
    };
    struct torch_layout found;

    for (enum flaw flaw = NO_OPERATORS; flaw < COUNT_OF(reasons); flaw++) {
        const char *failure = calibrate(&layouts[0], flaw, &found);

        ck_assert_msg(failure && strstr(failure, reasons[flaw]), "flaw %d: %s", flaw, failure);
        ck_assert(!registered);
    }
    ck_assert_pstr_eq(calibrate(&layouts[0], NO_SEQUENCE, &found), NULL);
    ck_assert_uint_eq(found.call_sequence, 0);
}
END_TEST

START_TEST(peeking_survives_any_number_of_faults)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    char *pages = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    uintptr_t last_word = (uintptr_t)pages + page - WORD;
    uint64_t copy[2];
    struct peek peek;

    ck_assert_int_eq(mprotect(pages + page, page, PROT_NONE), 0);
    ck_assert(peek_open(&peek));
    for (uint64_t round = 0; round < 100; round++) {
        store_u64(pages, page - WORD, round);
        for (size_t fault = 0; fault < round; fault++)
            ck_assert(!peek_read(&peek, fault % 2 ? last_word : fault, copy, sizeof(copy)));
        ck_assert(peek_read(&peek, last_word, copy, WORD));
        ck_assert_uint_eq(copy[0], round);
    }
    peek_close(&peek);
    munmap(pages, 2 * page);
}
END_TEST

static void assert_inputs(const struct torch_value *values, size_t count, const uint8_t *expected,
                          size_t length)
{
    struct torch_shapes shapes = {0};

    torch_shapes_add_inputs(&shapes, &library, layout, make_call(values, count));
    ck_assert_uint_eq(shapes.length, length);
    ck_assert_mem_eq(shapes.bytes, expected, length);
    free(shapes.bytes);
}

static size_t one_argument(UNUSED const struct torch_call *call)
{
    return 1;
}

START_TEST(encodes_tensors_and_skips_the_rest)
{
    static const uint8_t all[] = {7, 7, 2, 3, 1, 4, 1, 5, 0xac, 0x02, 15, 0, 2, 2, 11, 6};
    static const uint8_t nested[] = {2, FRAMEWORK_RANK_UNKNOWN};
    struct object lists[2];

    make_tensors(&layouts[2]);

    struct torch_value number = {(void *)1, NUMBER_TAG};
    struct torch_value optional[] = {{NULL, TORCH_TAG_NONE}, tensor_value(3)};
    struct torch_value values[] = {tensor_value(1),
                                   number,
                                   list_value(&lists[0], &number, 1),
                                   list_value(&lists[1], optional, 2),
                                   tensor_value(0),
                                   tensor_value(2)};
    struct torch_library plain = library;

    library.undefined_tensor = &tensors[0];
    assert_inputs(values, COUNT_OF(values), all, sizeof(all));
    library.input_count = one_argument;
    assert_inputs(values, COUNT_OF(values), all + sizeof(all) - 4, 4);
    library.nested_tensor_methods = &library;
    assert_inputs(values, COUNT_OF(values), nested, sizeof(nested));
    library = plain;
}
END_TEST

START_TEST(tells_symbolic_sizes_from_an_empty_tensor)
{
    make_tensors(&layouts[1]);

    struct torch_value value = tensor_value(2);

    store_u64(&tensors[2], layout->tensor_rank, 1);
    store_u64(&tensors[2], layout->tensor_rank + WORD, 0);
    assert_inputs(&value, 1, (const uint8_t[]){2, 1, 0}, 3);
    store_u64(&tensors[2], layout->tensor_extras, (uintptr_t)&value);
    assert_inputs(&value, 1, (const uint8_t[]){2, FRAMEWORK_RANK_UNKNOWN}, 2);
}
END_TEST

START_TEST(marks_a_list_that_does_not_fit)
{
    static struct torch_value items[FRAMEWORK_MAX_TENSOR_BYTES];
    struct torch_shapes shapes = {0};
    struct object list_object;

    make_tensors(&layouts[0]);
    for (size_t i = 0; i < COUNT_OF(items); i++)
        items[i] = tensor_value(3);

    struct torch_value list = list_value(&list_object, items, COUNT_OF(items));

    torch_shapes_add_inputs(&shapes, &library, layout, make_call(&list, 1));
    ck_assert_uint_eq(shapes.length, FRAMEWORK_MAX_TENSOR_BYTES - 1);
    ck_assert_uint_eq(shapes.bytes[shapes.length - 1], FRAMEWORK_MORE_TENSORS);
    free(shapes.bytes);
}
END_TEST

UNIT_SUITE(torch_calibrate, finds_any_layout, names_what_it_cannot_find,
           peeking_survives_any_number_of_faults, encodes_tensors_and_skips_the_rest,
           marks_a_list_that_does_not_fit, tells_symbolic_sizes_from_an_empty_tensor)
