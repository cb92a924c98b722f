/* Source: how often each basic block ran, and so each of its instructions. */
#include "client/base/folders.h"
#include "client/op/addresses.h"
#include "client/op/board/detail.h"
#include "client/op/board/load.h"
#include "client/op/pipes.h"
#include "common/bytes.h"
#include "common/text.h"

#include <errno.h>
#include <stdlib.h>

#define BLANKS " \t\r"
#define RAW_COUNTS_PATTERN "kernel*.extra.*"

enum {
    MAX_WORDS = 8,
    MAX_INSTRUCTIONS = 1 << 20,
    RAW_ROWS = 300,     /* each core counts in a row of its own */
    RAW_ROW_ALIGN = 64, /* counters */
};

struct function {
    const char *name;
    uint64_t start;
    bool ran;
};

struct basic_block {
    uint64_t id;
    uint64_t first, last; /* the addresses of its instructions */
    bool has_last;
    uint32_t function; /* NO_ROW for a count that the map does not have */
    double count;
    const char *pipe, *name; /* of its first instruction, or NULL */
};

struct block_map {
    struct ARRAY_OF(struct function) functions;
    struct ARRAY_OF(struct basic_block) blocks;
    struct map by_address;
};

struct words {
    size_t count;
    char *items[MAX_WORDS];
};

/* The words of the next line; false at the end. */
static bool next_words(char **text, struct words *words)
{
    char *line = strsep(text, "\n"), *rest = NULL;

    words->count = 0;
    if (!line)
        return false;
    line += text_bom_length(line);
    for (char *word = strtok_r(line, BLANKS, &rest); word && words->count < MAX_WORDS;
         word = strtok_r(NULL, BLANKS, &rest))
        words->items[words->count++] = word;
    return true;
}

/* The oldest maps double the 0x. */
static bool parse_address(const char *text, uint64_t *address)
{
    while (text_starts_with(text, "0x"))
        text += 2;
    errno = 0;
    *address = strtoull(text, NULL, 16);
    return *text && !text[strspn(text, "0123456789abcdefABCDEF")] && !errno;
}

/* BBB id:<n> Offset: <first> end: <last>. The vendor's parser cuts the end from the file. */
static bool parse_block(struct block_map *map, const struct words *words)
{
    struct basic_block block = {.function = (uint32_t)map->functions.count - 1,
                                .has_last = words->count > 4};

    if (!map->functions.count || words->count < 4 || !text_starts_with(words->items[1], "id:") ||
        !text_to_u64(words->items[1] + strlen("id:"), &block.id) ||
        !parse_address(words->items[3], &block.first))
        return false;
    block.last = block.first;
    if (block.has_last && (words->count < 6 || !parse_address(words->items[5], &block.last)))
        return false;
    block.first += map->functions.items[block.function].start;
    block.last += map->functions.items[block.function].start;

    struct basic_block *before =
        map->blocks.count ? &map->blocks.items[map->blocks.count - 1] : NULL;

    if (before && !before->has_last && before->function == block.function &&
        before->first + INSTRUCTION_BYTES <= block.first)
        before->last = block.first - INSTRUCTION_BYTES;
    map_put(&map->by_address, block.first, (uint32_t)map->blocks.count);
    *array_push(&map->blocks) = block;
    return block.first <= block.last;
}

/* These parsers give the number of the first bad line, or 0. */
static size_t parse_map(struct block_map *map, char *text)
{
    struct words words;

    for (size_t line = 1; next_words(&text, &words); line++) {
        const char *first = words.count ? words.items[0] : "";

        if (text_equal(first, "function:") && words.count > 1)
            *array_push(&map->functions) = (struct function){.name = words.items[1]};
        if (text_equal(first, "start") &&
            (!map->functions.count || words.count < 3 ||
             !parse_address(words.items[2], &map->functions.items[map->functions.count - 1].start)))
            return line;
        if (text_equal(first, "BBB") && !parse_block(map, &words))
            return line;
    }
    return 0;
}

static uint64_t function_start(const struct block_map *map, const char *name)
{
    array_each (function, &map->functions) {
        if (text_equal(function->name, name))
            return function->start;
    }
    return 0;
}

/* <number> <function> <offset> <count>, and from the software device <pipe> <instruction>. */
static size_t parse_totals(struct block_map *map, char *text)
{
    struct words words;

    for (size_t line = 1; next_words(&text, &words); line++) {
        uint64_t number, address, count;

        if (!words.count || !text_to_u64(words.items[0], &number))
            continue;
        /* A last line without its end may have lost digits. */
        if (!text || words.count < 4 || !parse_address(words.items[2], &address) ||
            !text_to_u64(words.items[3], &count))
            return line;
        address += function_start(map, words.items[1]);

        struct basic_block *block = map_item(&map->by_address, address, &map->blocks,
                                             .first = address, .last = address, .function = NO_ROW);

        block->count += (double)count;
        if (words.count > 5) {
            block->pipe = words.items[4];
            block->name = words.items[5];
        }
    }
    return 0;
}

/* The counters are binary until the vendor's parser rewrites them as lines of decimals. */
static bool sum_raw_counts(struct block_map *map, char *data, size_t size)
{
    size_t row = (map->blocks.count + RAW_ROW_ALIGN - 1) / RAW_ROW_ALIGN * RAW_ROW_ALIGN;
    struct row_list counters = {0};
    struct words words;
    uint64_t value;

    if (strlen(data) < size) {
        for (size_t at = 0; at + sizeof(uint32_t) <= size; at += sizeof(uint32_t))
            *array_push(&counters) = load_u32(data, at);
    } else {
        while (next_words(&data, &words)) {
            if (words.count && text_to_u64(words.items[0], &value))
                *array_push(&counters) = (uint32_t)value;
        }
    }

    bool whole = row && counters.count == RAW_ROWS * row;

    array_each (block, &map->blocks) {
        whole &= block->id < row;
        for (size_t at = block->id; whole && at < counters.count; at += row)
            block->count += counters.items[at];
    }
    array_free(&counters);
    return whole;
}

static bool read_raw_counts(struct board_kernel *kernel, struct block_map *map)
{
    char *name = folder_first_match(kernel->dump, RAW_COUNTS_PATTERN);
    size_t size = 0;
    char *data = name ? board_read_optional(kernel, name, &size) : NULL;
    bool whole = data && sum_raw_counts(map, data, size);

    if (whole)
        text_list_format(&kernel->notes,
                         "The dump has no %s, so the code hot spots are plain sums of %s. The "
                         "vendor's closed tool may total them otherwise.",
                         OP_DUMP_BLOCK_COUNTS, name);
    else
        text_list_format(&kernel->warnings,
                         "%s is missing or does not fit the map of basic blocks, so there are no "
                         "code hot spots.",
                         name ?: RAW_COUNTS_PATTERN);
    free(data);
    free(name);
    return whole;
}

static bool parse_file(struct board_kernel *kernel, struct block_map *map, const char *name,
                       char *text, size_t (*parse)(struct block_map *, char *))
{
    size_t bad_line = text ? parse(map, text) : 0;

    if (bad_line)
        text_list_format(&kernel->warnings,
                         "Line %zu of %s is cut or damaged, so there are no code hot spots.",
                         bad_line, name);
    return !bad_line;
}

/* An object may hold other kernels; the functions that never ran are left out. */
static bool count_instructions(struct board_kernel *kernel, struct block_map *map)
{
    uint64_t total = 0;

    array_each (block, &map->blocks) {
        if (block->function != NO_ROW)
            map->functions.items[block->function].ran |= block->count > 0;
    }
    array_keep(block, &map->blocks,
               block->function == NO_ROW || map->functions.items[block->function].ran);
    array_each (block, &map->blocks) {
        total += (block->last - block->first) / INSTRUCTION_BYTES + 1;
        if (total > MAX_INSTRUCTIONS) {
            text_list_format(
                &kernel->warnings,
                "The basic blocks span more than %d instructions, so there are no code "
                "hot spots.",
                MAX_INSTRUCTIONS);
            return false;
        }
    }
    array_each (block, &map->blocks) {
        for (uint64_t at = 0; at <= block->last - block->first; at += INSTRUCTION_BYTES)
            board_detail_instruction(kernel->detail, block->first + at)->executed = block->count;
        if (block->name) {
            struct board_instruction *first =
                board_detail_instruction(kernel->detail, block->first);

            first->pipe =
                pipe_rows[pipe_of((struct string){block->pipe, strlen(block->pipe)}, block->name)]
                    .name;
            text_copy(first->name, sizeof(first->name), block->name);
        }
    }
    if (!total)
        text_list_format(&kernel->warnings,
                         "No basic block was counted, so there are no code hot spots.");
    return total;
}

void board_read_block_counts(struct board_kernel *kernel)
{
    char *map_name = folder_first_match(kernel->dump, BOARD_BLOCK_MAP_PATTERN);
    char *map_text = map_name ? board_read_optional(kernel, map_name, NULL) : NULL;
    char *totals = board_read_optional(kernel, OP_DUMP_BLOCK_COUNTS, NULL);
    struct block_map map = {0};

    kernel->detail->has_counts =
        parse_file(kernel, &map, map_name, map_text, parse_map) &&
        (totals ? parse_file(kernel, &map, OP_DUMP_BLOCK_COUNTS, totals, parse_totals)
                : read_raw_counts(kernel, &map)) &&
        count_instructions(kernel, &map);
    array_free(&map.functions);
    array_free(&map.blocks);
    map_free(&map.by_address);
    free(totals);
    free(map_text);
    free(map_name);
}
