/* The blocks of visualize_data.bin as blocks of the page. Most go in as they are. */
#include "client/op/board/views.h"
#include "client/report/kernel.h"
#include "client/report/trace_file.h"
#include "common/clock.h"
#include "common/json_read.h"
#include "common/text.h"
#include "common/xalloc.h"

#include <stdlib.h>

/* A browser cannot hold a much longer text. */
#define BLOCK_LIMIT (256 * MIB)

static const char *const block_names[] = {
    [VISUALIZE_SOURCE] = "sources",
    [VISUALIZE_TRACE] = "trace",
    [VISUALIZE_LINES] = "lines",
    [VISUALIZE_INSTRUCTIONS] = "instructions",
    [VISUALIZE_BASIC] = "basic",
    [VISUALIZE_LOAD_CHART] = "load",
    [VISUALIZE_LOAD_TABLE] = "load-table",
    [VISUALIZE_MEMORY_MAP] = "memory",
    [VISUALIZE_MEMORY_TABLES] = "memory-tables",
    [VISUALIZE_OCCUPANCY] = "occupancy",
    [VISUALIZE_ROOFLINE] = "roofline",
    [VISUALIZE_CACHE_MAP] = "cache",
};

static struct json_writer *begin_block(struct kernel_part *part, const char *origin, unsigned type)
{
    return page_begin_block(part->contents->page, "%u-%s-%s", contents_next(part->contents), origin,
                            block_names[type]);
}

static void write_trace(struct kernel_part *part, const char *origin,
                        const struct visualize_block *block)
{
    char *name = xasprintf("%u-%s", contents_next(part->contents), origin);
    struct trace_file file = {.text = {block->data, block->size},
                              .window = part->request->by_time ? part->request->range : ALL_TIME};
    struct trace_outcome outcome = trace_file_write(part->contents->page, &file, name,
                                                    contents_share(part->contents, BUDGET_BARS));

    if (file.damaged)
        pool_add_cstr(&part->problems, "The trace is cut or damaged; the pipeline ends there.");
    part->contents->merged |= outcome.merged;
    part->has_trace = true;
    part->has_throughput |= outcome.has_counters;
    free(name);
}

static double accesses_of(const cJSON *set, const char *outcome)
{
    const cJSON *count =
        cJSON_GetArrayItem(cJSON_GetObjectItem(cJSON_GetObjectItem(set, outcome), "Value"), 0);

    return cJSON_IsNumber(count) ? count->valuedouble : 0;
}

/* Without MemoryDetail the vendor writes 1.8 MB of zeros, which are no data. */
static bool cache_was_used(const struct visualize_block *block)
{
    cJSON *map = cJSON_ParseWithLength(block->data, block->size);
    const cJSON *set;
    bool used = false;

    cJSON_ArrayForEach (set, cJSON_GetObjectItem(map, "Cacheline Records")) {
        used |= accesses_of(set, "Hit") > 0 || accesses_of(set, "Miss") > 0;
    }
    cJSON_Delete(map);
    return used;
}

static void take_basics(struct kernel_part *part, const struct visualize_block *block)
{
    cJSON *basic = cJSON_ParseWithLength(block->data, block->size);
    const cJSON *line;

    /* Without the dump, nothing else tells. */
    cJSON_ArrayForEach (line, cJSON_GetObjectItem(basic, "advice")) {
        part->entry.simulated |=
            cJSON_IsString(line) && text_equal(line->valuestring, BOARD_SIMULATED_NOTE);
    }
    part->entry.duration_ns =
        cJSON_GetNumberValue(cJSON_GetObjectItem(basic, "duration")) * NS_PER_US;
    free(part->entry.kernel);
    part->entry.kernel = xstrdup(json_member_text(basic, "name"));
    cJSON_Delete(basic);
}

void kernel_write_block(struct kernel_part *part, const char *origin,
                        const struct visualize_block *block)
{
    if (block->type == VISUALIZE_BASIC)
        take_basics(part, block);
    if (part->entry.only_listed)
        return;
    if (block->type == VISUALIZE_TRACE) {
        write_trace(part, origin, block);
    } else if (block->size > BLOCK_LIMIT) {
        pool_format(&part->problems,
                    "The table of %s is left out: %zu MiB are too much for a browser.",
                    block_names[block->type], block->size / MIB);
    } else if (block->type != VISUALIZE_CACHE_MAP || cache_was_used(block)) {
        out_write(begin_block(part, origin, block->type)->out, block->data, block->size);
        page_end_block(part->contents->page);
    }
}

/* An object with each file's text under its path. */
static void write_sources(struct kernel_part *part, const char *origin,
                          const struct visualize_file *file)
{
    struct json_writer *json = begin_block(part, origin, VISUALIZE_SOURCE);

    json_open(json, NULL, '{');
    for (const struct visualize_block *block = file->blocks; block < file->blocks + file->count;
         block++) {
        if (block->type == VISUALIZE_SOURCE) {
            char *text = xstrndup(block->data, block->size);

            json_put_string(json, block->path, text);
            free(text);
        }
    }
    json_close(json, '}');
    page_end_block(part->contents->page);
}

bool kernel_write_file(struct kernel_part *part, const char *origin, const char *directory,
                       uint32_t *written, struct error *error)
{
    char *path = xasprintf("%s/" VISUALIZE_FILE_NAME, directory);
    struct visualize_file file;
    bool opened = visualize_open(&file, path, error);
    bool whole = opened && !file.cut;

    for (unsigned type = 0; opened && type < COUNT_OF(block_names); type++) {
        const struct visualize_block *block = visualize_find(&file, type);

        if (!block || !block_names[type] || *written & 1U << type)
            continue;
        if (type == VISUALIZE_SOURCE && !part->entry.only_listed)
            write_sources(part, origin, &file);
        else
            kernel_write_block(part, origin, block);
        *written |= 1U << type;
    }
    if (opened && !whole)
        error_format(error, ERROR_INVALID, "%s is cut short or damaged.", path);
    if (opened)
        visualize_close(&file);
    free(path);
    return whole;
}
