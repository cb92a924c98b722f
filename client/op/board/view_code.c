/* The code hot spots and the cache heatmap. */
#include "client/base/sort.h"
#include "client/op/addresses.h"
#include "client/op/board/detail.h"
#include "client/op/board/views.h"
#include "client/op/hot_spots.h"
#include "common/log.h"

#include <math.h>

enum {
    HOTTEST_LINES = 3,
    NO_VALUE = -1, /* the viewer shows it as NA */
};

enum measure {
    MEASURE_EXECUTED,
    MEASURE_BYTES,
    MEASURE_HIT_RATE,
};

struct line_count {
    const char *file;
    unsigned line;
    double executed;
};

DEFINE_SORT(sort_by_place, struct line_count,
            a->file != b->file ? strcmp(a->file, b->file) < 0 : a->line < b->line)
DEFINE_SORT(sort_by_count, struct line_count, a->executed > b->executed)

static void put_measure(struct json_writer *json, const struct hot_column *column,
                        struct hot_rows rows)
{
    const struct board_instruction *instructions = rows.context;
    double executed = NO_VALUE, bytes = 0, hits = 0, lookups = 0;

    for (size_t i = 0; i < rows.count; i++) {
        const struct board_instruction *instruction = &instructions[rows.items[i]];

        if (!isnan(instruction->executed))
            executed = fmax(executed, 0) + instruction->executed;
        bytes += (double)instruction->gm_bytes;
        hits += (double)instruction->hits;
        lookups += (double)(instruction->hits + instruction->misses);
    }
    if (column->measure == MEASURE_EXECUTED) {
        json_open(json, column->name, '[');
        board_put_integer(json, NULL, executed);
        json_close(json, ']');
    } else if (column->measure == MEASURE_BYTES) {
        board_put_integer(json, column->name, bytes > 0 ? bytes : NO_VALUE);
    } else {
        visualize_put_float(json, column->name,
                            lookups > 0 ? board_quotient(PERCENT * hits, lookups) : NO_VALUE);
    }
}

static void put_no_registers(struct json_writer *json, const struct hot_column *column,
                             struct hot_rows rows UNUSED)
{
    if (column->for_lines)
        json_put_int(json, column->name, NO_VALUE);
    else
        board_put_texts(json, column->name, NULL, 0);
}

/* Registers are not measured; the viewer's two columns for them are hidden. */
static const struct hot_column columns[] = {
    {"Instructions Executed", HOT_INTEGER, true, put_measure, MEASURE_EXECUTED},
    {"Process Bytes", HOT_INTEGER, true, put_measure, MEASURE_BYTES},
    {"L2Cache Hit Rate", HOT_PERCENTAGE, true, put_measure, MEASURE_HIT_RATE},
    {"GPR Count", HOT_HIDDEN, true, put_no_registers, 0},
    {"GPR Status", HOT_HIDDEN, false, put_no_registers, 0},
};

/* An instruction counts for the user's innermost line, so that a call site does not win. */
static void find_hottest(const struct board_detail *detail, struct source_lines *lines,
                         struct text_list *hottest)
{
    struct ARRAY_OF(struct line_count) counts = {0};
    struct source_stack stack;
    double all = 0;
    size_t kept = 0;

    array_each (instruction, &detail->instructions) {
        if (!(instruction->executed > 0))
            continue;
        source_lines_find(lines, instruction->address, &stack);

        const struct source_frame *frame = source_stack_inner(&stack);

        all += instruction->executed;
        if (frame)
            *array_push(&counts) =
                (struct line_count){frame->file, frame->line, instruction->executed};
    }
    sort_by_place(counts.items, counts.count);
    array_each (count, &counts) {
        if (kept && !sort_by_place_before(&counts.items[kept - 1], count))
            counts.items[kept - 1].executed += count->executed;
        else
            counts.items[kept++] = *count;
    }
    sort_by_count(counts.items, kept);
    for (size_t i = 0; i < MIN_OF(kept, HOTTEST_LINES); i++)
        text_list_format(hottest, "%s:%u executes %.0f instructions, %.1f%% of all",
                         counts.items[i].file, counts.items[i].line, counts.items[i].executed,
                         counts.items[i].executed * PERCENT / all);
    array_free(&counts);
}

void board_write_hot_spots(const struct board_kernel *kernel, struct visualize_writer *writer,
                           struct text_list *hottest)
{
    static const char *const cores[] = {"ALL"};
    const struct board_detail *detail = kernel->detail;
    struct ARRAY_OF(struct hot_instruction) instructions = {0};
    struct error error;
    struct source_lines *lines = source_lines_open(kernel->dump, &error);

    if (!lines && hottest)
        log_warning("%s", error.text);
    array_each (instruction, &detail->instructions)
        *array_push(&instructions) = (struct hot_instruction){
            kernel->start_pc + instruction->address,
            instruction->pipe ?: BOARD_NA,
            instruction->name[0] ? instruction->name : BOARD_NA,
        };
    hot_spots_write(writer, &(struct hot_spots){
                                .cores = cores,
                                .core_count = COUNT_OF(cores),
                                .instructions = instructions.items,
                                .instruction_count = instructions.count,
                                .columns = columns,
                                .column_count = COUNT_OF(columns),
                                .context = detail->instructions.items,
                                .lines = lines,
                                .start_pc = kernel->start_pc,
                            });
    if (hottest)
        find_hottest(detail, lines, hottest);
    source_lines_close(lines);
    array_free(&instructions);
}

/* The lookups from `*next` on that have this set and outcome. */
static void put_outcome(const struct board_kernel *kernel, struct json_writer *json, size_t *next,
                        uint32_t set, bool hit, double set_lookups)
{
    const struct board_detail *detail = kernel->detail;
    double count = 0;

    json_open(json, hit ? "Hit" : "Miss", '{');

    struct address_ranges ranges = address_ranges_begin(json, "Address Range");

    for (; *next < detail->lookups.count; ++*next) {
        const struct board_lookups *lookups = &detail->lookups.items[*next];

        if (lookups->set != set || lookups->hit != hit)
            break;
        address_ranges_add(&ranges, kernel->start_pc + lookups->address);
        count += (double)lookups->count;
    }
    address_ranges_end(&ranges);
    json_open(json, "Value", '[');
    board_put_integer(json, NULL, count);
    visualize_put_float(json, NULL, board_quotient(count, set_lookups));
    json_close(json, ']');
    json_close(json, '}');
}

void board_view_cache_map(const struct board_kernel *kernel, struct json_writer *json)
{
    const struct board_detail *detail = kernel->detail;
    size_t next = 0;

    json_open(json, NULL, '{');
    json_open(json, "Cacheline Records", '[');
    for (uint32_t set = 0; set < kernel->soc.l2_sets; set++) {
        double lookups = 0;

        for (size_t i = next; i < detail->lookups.count && detail->lookups.items[i].set == set; i++)
            lookups += (double)detail->lookups.items[i].count;
        json_open(json, NULL, '{');
        json_put_int(json, "Cacheline Id", set);
        put_outcome(kernel, json, &next, set, true, lookups);
        put_outcome(kernel, json, &next, set, false, lookups);
        json_close(json, '}');
    }
    json_close(json, ']');
    json_close(json, '}');
}
