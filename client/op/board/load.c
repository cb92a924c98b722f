#include "client/op/board/load.h"

#include "client/op/board/board.h"
#include "client/op/board/detail.h"
#include "client/op/source_lines.h"
#include "common/ascend/device_layouts.h"
#include "common/ascend/host_records.h"
#include "common/ascend/sample_layouts.h"
#include "common/io.h"
#include "common/text.h"
#include "common/xalloc.h"

#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <sys/stat.h>

#define FILE_LIMIT (2048 * MIB)

/* Below any core's clock, and above what is left of one that has lost a digit. */
#define LOWEST_MEGAHERTZ 200

static const struct {
    const char *key;
    size_t offset;
} basic_texts[] = {
    {"Op Name", offsetof(struct board_kernel, name)},
    {"Block Dim", offsetof(struct board_kernel, block_dim)},
    {"Run Soc Version", offsetof(struct board_kernel, soc_name)},
    {"Device Id", offsetof(struct board_kernel, device)},
    {"Pid", offsetof(struct board_kernel, pid)},
    {"Current Freq", offsetof(struct board_kernel, current_frequency)},
    {"Rated Freq", offsetof(struct board_kernel, rated_frequency)},
};

static char **basic_text(struct board_kernel *kernel, size_t index)
{
    return (char **)((char *)kernel + basic_texts[index].offset);
}

char *board_read_file(const struct board_kernel *kernel, const char *name, size_t *size,
                      struct error *error)
{
    char *path = xasprintf("%s/%s", kernel->dump, name);
    char *data = NULL;
    struct stat status;

    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        error_format(error, ERROR_INVALID, "%s is not a file", path);
    else
        data = io_read_file(AT_FDCWD, path, FILE_LIMIT, size, error);
    free(path);
    return data;
}

char *board_read_optional(struct board_kernel *kernel, const char *name, size_t *size)
{
    struct error error;
    char *data = board_read_file(kernel, name, size, &error);

    if (!data && error.code != ERROR_NOT_FOUND)
        text_list_format(&kernel->warnings, "%s.", error.text);
    return data;
}

static uint32_t number_or_zero(const char *text)
{
    uint64_t number;

    return text_to_u64(text, &number) && number <= UINT32_MAX ? (uint32_t)number : 0;
}

static void check_frequency(struct board_kernel *kernel, char **text)
{
    uint32_t megahertz = number_or_zero(*text);

    if (!megahertz || megahertz >= LOWEST_MEGAHERTZ)
        return;
    text_list_format(&kernel->warnings, "%s gives a frequency of %u MHz, which no core has.",
                     OP_DUMP_BASIC_INFO, megahertz);
    free(*text);
    *text = xstrdup(BOARD_NA);
}

static bool read_basic_info(struct board_kernel *kernel, struct board_hints *hints,
                            struct error *error)
{
    char *text = board_read_file(kernel, OP_DUMP_BASIC_INFO, NULL, error), *rest = text;
    const char *key, *value;

    if (!text)
        return false;
    while (op_dump_next_pair(&rest, &key, &value)) {
        for (size_t i = 0; i < COUNT_OF(basic_texts); i++) {
            if (text_equal(key, basic_texts[i].key) && !*basic_text(kernel, i))
                *basic_text(kernel, i) = xstrdup(value);
        }
        hints->has_mc2_key |= text_equal(key, "Is MC2");
        hints->has_simt_key |= text_equal(key, "Has Simt");
        kernel->is_mc2 |= text_equal(key, "Is MC2") && text_equal(value, "1");
        kernel->is_lccl |= text_equal(key, "Is Lccl") && text_equal(value, "1");
    }
    free(text);
    hints->has_pid = kernel->pid;
    if (!kernel->soc_name)
        return error_set(error, ERROR_INVALID, "%s/%s has no 'Run Soc Version' line.", kernel->dump,
                         OP_DUMP_BASIC_INFO);
    for (size_t i = 0; i < COUNT_OF(basic_texts); i++) {
        if (*basic_text(kernel, i))
            continue;
        *basic_text(kernel, i) = xstrdup(BOARD_NA);
        if (basic_text(kernel, i) != &kernel->pid)
            text_list_format(&kernel->warnings, "%s has no '%s' line.", OP_DUMP_BASIC_INFO,
                             basic_texts[i].key);
    }
    check_frequency(kernel, &kernel->current_frequency);
    check_frequency(kernel, &kernel->rated_frequency);
    kernel->blocks = number_or_zero(kernel->block_dim);
    return true;
}

static bool find_soc(struct board_kernel *kernel, struct error *error)
{
    const struct op_collection *collection = &kernel->collection;

    if (!op_soc_find(kernel->soc_name, collection->memory_maker, &kernel->soc))
        return error_set(error, ERROR_INVALID,
                         "%s is from the chip '%s'; dumps of Ascend910B, Ascend910_93 and "
                         "Ascend310P can be parsed.",
                         kernel->dump, kernel->soc_name);

    struct op_soc *soc = &kernel->soc;

    soc->megahertz =
        collection->megahertz ?: number_or_zero(kernel->rated_frequency) ?: soc->megahertz;
    soc->cube_cores = collection->cube_cores ?: soc->cube_cores;
    soc->tick_khz = collection->tick_khz ?: soc->tick_khz;
    kernel->megahertz = (float)(number_or_zero(kernel->current_frequency) ?: soc->megahertz);
    return true;
}

static bool choose_metrics(struct board_kernel *kernel, uint32_t asked, struct error *error)
{
    const uint32_t scale = OP_METRIC_BIT(OP_METRIC_KERNEL_SCALE);
    uint32_t collected = kernel->collection.metrics;
    uint32_t unsupported = op_metrics_unsupported(kernel->soc.family, asked);
    char names[OP_METRICS_TEXT_SIZE];

    op_metrics_format(unsupported, names);
    if (unsupported)
        return error_set(error, ERROR_INVALID, "%s is from %s, which does not have %s.",
                         kernel->dump, kernel->soc_name, names);
    if (asked & scale & ~collected)
        return error_set(error, ERROR_INVALID,
                         "%s was collected without KernelScale: it counts the whole kernel.",
                         kernel->dump);
    kernel->metrics = asked ? asked | (collected & scale) : collected;
    kernel->metrics &= ~op_metrics_unsupported(kernel->soc.family, kernel->metrics);
    return true;
}

static bool read_collection(struct board_kernel *kernel, struct board_hints hints, uint32_t asked,
                            struct error *error)
{
    char *text = board_read_file(kernel, OP_DUMP_COLLECTION, NULL, error);
    struct error cause;

    if (!text)
        return error->code == ERROR_NOT_FOUND && find_soc(kernel, error) &&
               board_infer_collection(kernel, hints, asked, error);

    bool parsed = op_collection_parse(text, &kernel->collection, &cause);

    free(text);
    if (!parsed)
        return error_set(error, ERROR_INVALID, "Cannot use %s/%s: %s.", kernel->dump,
                         OP_DUMP_COLLECTION, cause.text);
    return find_soc(kernel, error);
}

bool board_read_edges(const struct board_kernel *kernel, struct board_edges *edges)
{
    struct device_dialect dialect = {.chip = kernel->soc.chip};
    size_t size = 0, record_size = dialect.chip->task_log_size;
    struct error error;
    char *data = board_read_file(kernel, OP_DUMP_DURATION, &size, &error);

    for (size_t at = 0; data && at + record_size <= size; at += record_size) {
        struct device_edge edge;

        if (device_decode_edge(dialect, data + at, &edge) == DEVICE_DECODED &&
            edge.context == DEVICE_NO_CONTEXT)
            *array_push(edges) = edge;
    }
    free(data);
    return size % record_size == 0;
}

static void read_duration(struct board_kernel *kernel)
{
    struct board_edges edges = {0};
    uint64_t start = 0, end = 0;
    bool whole = board_read_edges(kernel, &edges);

    array_each (edge, &edges) {
        if (kernel->soc.family == OP_FAMILY_310P || edge->type == SQE_AI_CORE)
            *(edge->is_end ? &end : &start) = edge->ticks;
    }
    array_free(&edges);
    kernel->duration = NAN;
    if (start && end >= start)
        kernel->duration = (float)((double)(end - start) * 1000) / (float)kernel->soc.tick_khz;
    if (isnan(kernel->duration))
        text_list_format(&kernel->warnings,
                         "%s is missing or lacks the kernel's start or end, so the task duration, "
                         "and what is computed from it, is NA.",
                         OP_DUMP_DURATION);
    else if (!whole)
        text_list_format(&kernel->warnings, "%s ends in a cut record.", OP_DUMP_DURATION);
}

static void read_l2_counters(struct board_kernel *kernel)
{
    struct cache_record record;
    size_t size = 0;
    bool planned = kernel->collection.plan.l2_events[0];
    char *data = planned ? board_read_optional(kernel, OP_DUMP_L2_CACHE, &size) : NULL;
    bool whole = data && size == sizeof(record);

    if (whole)
        memcpy(&record, data, sizeof(record));
    for (size_t slot = 0; slot < OP_PASS_SLOTS; slot++)
        kernel->l2_counters[slot] = whole ? (double)record.counters[slot] : NAN;
    if (planned && !whole && kernel->soc.family == OP_FAMILY_310P)
        text_list_format(&kernel->warnings, "%s is missing or cut, so the L2 hit rate is NA.",
                         OP_DUMP_L2_CACHE);
    /* Range replay has no such file, and only an estimate rests on it. */
    else if (planned && !whole)
        text_list_format(data ? &kernel->warnings : &kernel->notes,
                         "%s is %s, so every write miss is taken to reach main memory.",
                         OP_DUMP_L2_CACHE, data ? "cut or damaged" : "absent");
    free(data);
}

/* The trace is drawn straight from these files; here they are only checked. */
static bool check_records(struct board_kernel *kernel, const char *name, size_t record_size,
                          bool expected)
{
    size_t size = 0;
    char *data = board_read_optional(kernel, name, &size);

    if (!data)
        size = 0;
    if (size % record_size || (expected && !size))
        text_list_format(&kernel->warnings, "%s is %s, so trace.json lacks %s of its events.", name,
                         size ? "cut short" : "missing or empty", size ? "some" : "all");
    free(data);
    return size >= record_size;
}

static void check_trace_files(struct board_kernel *kernel)
{
    size_t stamp_size =
        kernel->is_lccl ? sizeof(struct op_lccl_record) : sizeof(struct op_stamp_record);

    kernel->has_stamps =
        check_records(kernel, OP_DUMP_STAMPS, stamp_size, kernel->is_mc2 || kernel->is_lccl);
    if (kernel->is_mc2)
        check_records(kernel, OP_DUMP_AI_CPU, HOST_ADDITIONAL_SIZE, true);
}

struct board_kernel *board_load(const char *dump, uint32_t metrics, struct error *error)
{
    struct board_kernel *kernel = xcalloc(1, sizeof(*kernel));
    struct board_hints hints = {0};

    kernel->dump = xstrdup(dump);
    if (!read_basic_info(kernel, &hints, error) ||
        !read_collection(kernel, hints, metrics, error) ||
        !choose_metrics(kernel, metrics, error)) {
        board_free(kernel);
        return NULL;
    }
    kernel->start_pc = source_start_pc(dump);
    board_read_passes(kernel);
    read_duration(kernel);
    read_l2_counters(kernel);
    check_trace_files(kernel);
    board_detail_read(kernel);
    return kernel;
}

void board_free(struct board_kernel *kernel)
{
    if (!kernel)
        return;
    for (size_t i = 0; i < COUNT_OF(basic_texts); i++)
        free(*basic_text(kernel, i));
    board_detail_free(kernel->detail);
    text_list_free(&kernel->warnings);
    text_list_free(&kernel->notes);
    array_free(&kernel->cores);
    free(kernel->dump);
    free(kernel);
}
