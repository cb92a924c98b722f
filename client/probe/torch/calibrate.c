#include "client/probe/torch/calibrate.h"

#include "client/probe/torch/peek.h"
#include "common/macros.h"

#include <pthread.h>
#include <string.h>

enum {
    WORD = sizeof(uint64_t),
    /* Offsets that are still possible are kept as a set: bit n stands for word n. */
    CALL_WORDS = 64,
    TENSOR_SEARCH_BYTES = 320,
    LIST_SEARCH_BYTES = 64,
    PAIR = 2,
};

enum step {
    STEP_WITH_AUTOGRAD,
    STEP_WITHOUT_AUTOGRAD,
    STEP_LIST,
    STEP_COUNT
};

static const char *const step_operators[STEP_COUNT] = {
    [STEP_WITH_AUTOGRAD] = "aten::type_as",
    [STEP_WITHOUT_AUTOGRAD] = "aten::type_as",
    [STEP_LIST] = "aten::atleast_1d",
};

static struct {
    const struct torch_library *library;
    const char *failure; /* from begin; if set, nothing is open */
    uint64_t callback;
    pthread_t thread;
    struct peek peek;
    struct torch_sample samples[TORCH_MAX_SAMPLES];
    size_t sample_count;
    enum step step;
    const struct torch_call *watched; /* the current step's call, while it runs */
    uint64_t input_words, output_words, sequence_words;
    struct torch_layout layout;
} state;

static bool word_is(uintptr_t address, uint64_t expected)
{
    uint64_t word;

    return peek_read(&state.peek, address, &word, sizeof(word)) && word == expected;
}

/* True if `address` holds (first, count) or, for a vector, (first, end) of `count` values. */
static bool read_values(uintptr_t address, bool vector, struct torch_value *values, size_t count)
{
    uint64_t words[2];

    return peek_read(&state.peek, address, words, sizeof(words)) &&
           words[1] == (vector ? words[0] + count * sizeof(*values) : count) &&
           peek_read(&state.peek, words[0], values, count * sizeof(*values));
}

/* True if `address` leads to samples A and B in turn, from `first` on. Learns the tensor tag. */
static bool holds_samples(uintptr_t address, bool vector, size_t first, size_t count)
{
    struct torch_value values[PAIR];

    if (!read_values(address, vector, values, count))
        return false;

    uint32_t tag = state.layout.tensor_tag ? state.layout.tensor_tag : values[0].tag;

    for (size_t i = 0; i < count; i++)
        if ((uintptr_t)values[i].payload != state.samples[(first + i) % PAIR].address ||
            values[i].tag != tag)
            return false;
    state.layout.tensor_tag = tag;
    return tag != TORCH_TAG_NONE;
}

/* True if `address` leads to one value, the list [A, B]. Learns its tag and layout. */
static bool holds_list(uintptr_t address, bool vector)
{
    struct torch_value list;

    if (!read_values(address, vector, &list, 1) || list.tag == TORCH_TAG_NONE ||
        list.tag == state.layout.tensor_tag)
        return false;
    if (state.layout.list_tag)
        return list.tag == state.layout.list_tag &&
               holds_samples((uintptr_t)list.payload + state.layout.list_values, true, 0, PAIR);
    for (size_t offset = 0; offset < LIST_SEARCH_BYTES; offset += WORD) {
        if (holds_samples((uintptr_t)list.payload + offset, true, 0, PAIR)) {
            state.layout.list_tag = list.tag;
            state.layout.list_values = offset;
            return true;
        }
    }
    return false;
}

static bool holds_arguments(uintptr_t address, bool outputs)
{
    if (state.step == STEP_LIST)
        return holds_list(address, outputs);
    return holds_samples(address, outputs, state.step == STEP_WITHOUT_AUTOGRAD, outputs ? 1 : PAIR);
}

static bool holds_inputs(uintptr_t address)
{
    return holds_arguments(address, false);
}

static bool holds_outputs(uintptr_t address)
{
    return holds_arguments(address, true);
}

/* The sequence number is -1 exactly when autograd is off. */
static bool holds_sequence(uintptr_t address)
{
    return word_is(address, UINT64_MAX) == (state.step == STEP_WITHOUT_AUTOGRAD);
}

static void narrow(uint64_t *words, const struct torch_call *call, bool (*holds)(uintptr_t))
{
    for (size_t word = 0; word < CALL_WORDS; word++)
        if ((*words >> word & 1) && !holds((uintptr_t)call + word * WORD))
            *words &= ~(UINT64_C(1) << word);
}

static struct torch_context *watch_start(const struct torch_call *call)
{
    if (!pthread_equal(pthread_self(), state.thread) || state.watched || state.step == STEP_COUNT)
        return NULL;

    const char *name = state.library->call_name(call);

    if (name && strcmp(name, step_operators[state.step]) == 0) {
        state.watched = call;
        narrow(&state.input_words, call, holds_inputs);
        if (state.step != STEP_LIST)
            narrow(&state.sequence_words, call, holds_sequence);
    }
    return NULL;
}

TORCH_START_ENTRY(torch_calibrate_entry, watch_start);

static void watch_end(const struct torch_call *call, struct torch_context *context UNUSED)
{
    if (!pthread_equal(pthread_self(), state.thread) || call != state.watched)
        return;
    narrow(&state.output_words, call, holds_outputs);
    state.watched = NULL;
    state.step++;
}

void torch_calibrate_begin(const struct torch_library *library, const struct torch_sample *samples,
                           size_t count)
{
    memset(&state, 0, sizeof(state));
    if (count < PAIR || count > TORCH_MAX_SAMPLES) {
        state.failure = "no sample tensors could be made";
        return;
    }
    if (!peek_open(&state.peek)) {
        state.failure = "no file descriptor was free";
        return;
    }
    memcpy(state.samples, samples, count * sizeof(*samples));
    state.sample_count = count;
    state.library = library;
    state.thread = pthread_self();
    state.input_words = state.output_words = state.sequence_words = UINT64_MAX;
    state.callback = library->add_callback((struct torch_callback){
        .start = torch_calibrate_entry,
        .end = watch_end,
        .sampling_probability = 1,
        .scopes[TORCH_SCOPE_FUNCTION] = true,
        .needs_inputs = true,
        .needs_outputs = true,
    });
}

static bool holds_shape(uintptr_t address, const struct torch_sample *sample)
{
    uint64_t sizes[TORCH_SAMPLE_MAX_RANK];
    uint64_t first_size = address + WORD;

    if (sample->rank > TORCH_SAMPLE_MAX_RANK || !word_is(address, sample->rank))
        return false;
    if (sample->rank > TORCH_INLINE_RANK &&
        !peek_read(&state.peek, address + WORD, &first_size, sizeof(first_size)))
        return false;
    return peek_read(&state.peek, first_size, sizes, sample->rank * WORD) &&
           memcmp(sizes, sample->sizes, sample->rank * WORD) == 0;
}

static bool holds_dtype(uintptr_t address, const struct torch_sample *sample)
{
    uint16_t dtype;

    return peek_read(&state.peek, address, &dtype, sizeof(dtype)) && dtype == sample->dtype;
}

/* It follows the pointer to autograd's data, which is null in the samples too. */
static bool holds_extras(uintptr_t address, const struct torch_sample *sample UNUSED)
{
    return word_is(address - WORD, 0) && word_is(address, 0);
}

/* The lowest offset that fits every sample, or 0, which is where the virtual table lies. */
static size_t find_in_tensors(bool (*holds)(uintptr_t, const struct torch_sample *), size_t step)
{
    for (size_t offset = WORD; offset < TENSOR_SEARCH_BYTES; offset += step) {
        size_t fitting = 0;

        while (fitting < state.sample_count &&
               holds(state.samples[fitting].address + offset, &state.samples[fitting]))
            fitting++;
        if (fitting == state.sample_count)
            return offset;
    }
    return 0;
}

/* The lowest, since a higher one may be a copy on the stack, past the object's end. */
static size_t first_offset(uint64_t words)
{
    return (size_t)__builtin_ctzll(words) * WORD;
}

static const char *conclude(struct torch_layout *layout)
{
    if (state.step != STEP_COUNT)
        return "the sample operators did not reach the callback";
    if (!state.input_words)
        return "the inputs of an operator were not found";
    if (!state.output_words)
        return "the outputs of an operator were not found";
    *layout = state.layout;
    layout->call_inputs = first_offset(state.input_words);
    layout->call_outputs = first_offset(state.output_words);
    /* Its test is weak, so it counts only in its usual place, just before the inputs. */
    if (state.sequence_words << 1 >> (layout->call_inputs / WORD) & 1)
        layout->call_sequence = layout->call_inputs - WORD;
    layout->tensor_rank = find_in_tensors(holds_shape, WORD);
    if (!layout->tensor_rank)
        return "the shape of a tensor was not found";
    layout->tensor_extras = find_in_tensors(holds_extras, WORD);
    if (layout->tensor_extras > layout->tensor_rank)
        layout->tensor_extras = 0;
    layout->tensor_dtype = find_in_tensors(holds_dtype, sizeof(uint16_t));
    return layout->tensor_dtype ? NULL : "the dtype of a tensor was not found";
}

const char *torch_calibrate_finish(struct torch_layout *layout)
{
    *layout = (struct torch_layout){0};
    if (state.failure)
        return state.failure;
    state.library->remove_callback(state.callback);

    const char *failure = conclude(layout);

    peek_close(&state.peek);
    return failure;
}
