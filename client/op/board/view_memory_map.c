/* The memory heatmap: the traffic of each block on each link. */
#include "client/op/board/advice.h"
#include "client/op/board/views.h"

#include <math.h>

/* The numbers are the viewer's. */
struct path {
    unsigned number;
    enum board_count count;
    enum core_kind kind; /* CORE_KIND_COUNT for all cores of the block */
    unsigned sub_block;
};

/* clang-format off */
#define CUBE_PATH(number, count) {number, COUNT_##count, CORE_CUBE, 0}
#define VECTOR_PATHS(number, sub_block) \
    {number, COUNT_GM_TO_UB, CORE_VECTOR, sub_block}, \
    {(number) + 1, COUNT_UB_TO_GM, CORE_VECTOR, sub_block}, \
    {(number) + 2, COUNT_UB_TO_VECTOR, CORE_VECTOR, sub_block}, \
    {(number) + 3, COUNT_VECTOR_TO_UB, CORE_VECTOR, sub_block}

static const struct path *const paths[OP_FAMILY_COUNT] = {
    [OP_FAMILY_A2] = (const struct path[]){
        {0, COUNT_L2_READ_FILLS, CORE_KIND_COUNT, 0},
        {1, COUNT_L2_WRITE_FILLS, CORE_KIND_COUNT, 0},
        CUBE_PATH(2, GM_TO_L1), CUBE_PATH(3, L1_TO_GM), CUBE_PATH(4, TO_L0A), CUBE_PATH(5, TO_L0B),
        CUBE_PATH(6, L0A_TO_CUBE), CUBE_PATH(7, L0B_TO_CUBE), CUBE_PATH(8, CUBE_TO_L0C),
        CUBE_PATH(9, L0C_TO_L1), CUBE_PATH(10, L0C_TO_GM), CUBE_PATH(11, L0C_TO_CUBE),
        VECTOR_PATHS(12, 0), VECTOR_PATHS(16, 1),
        CUBE_PATH(35, GM_TO_L0A), CUBE_PATH(36, GM_TO_L0B), CUBE_PATH(37, L1_TO_L0A),
        CUBE_PATH(38, L1_TO_L0B), {0}},
    [OP_FAMILY_310P] = (const struct path[]){
        CUBE_PATH(0, GM_READ), CUBE_PATH(1, GM_WRITE), CUBE_PATH(6, L0A_TO_CUBE),
        CUBE_PATH(7, L0B_TO_CUBE), CUBE_PATH(8, CUBE_TO_L0C), CUBE_PATH(13, UB_TO_GM),
        CUBE_PATH(14, UB_TO_VECTOR), CUBE_PATH(15, VECTOR_TO_UB), CUBE_PATH(20, L1_WRITE),
        CUBE_PATH(21, TO_L0A), CUBE_PATH(22, TO_L0B), CUBE_PATH(23, VECTOR_TO_L0C),
        CUBE_PATH(24, L0C_TO_VECTOR), CUBE_PATH(25, GM_TO_UB), {0}},
};
/* clang-format on */

/* A written line reaches main memory only when it is evicted, which is counted for all blocks. */
static double write_backs(const struct board_kernel *kernel, double fills, size_t blocks)
{
    double share = floor(board_l2_event(kernel, BOARD_EVICTION_EVENT) / (double)blocks);

    return share < fills ? share : fills;
}

static void put_path(const struct board_kernel *kernel, struct json_writer *json,
                     struct board_block block, size_t blocks, const struct path *path)
{
    bool shared = path->kind == CORE_KIND_COUNT, estimated = path->count == COUNT_L2_WRITE_FILLS;
    const struct board_core *core =
        shared ? block.first : board_block_core(kernel, block, path->kind, path->sub_block);
    const char *suffix = estimated ? "(theoretical value)" : "";

    if (!core)
        return;

    double requests = shared ? board_block_count(kernel, block, path->count)
                             : board_count(kernel, core, path->count);

    if (estimated)
        requests = write_backs(kernel, requests, blocks);
    json_open(json, NULL, '{');
    board_put_real(json, "bandwidth", board_bandwidth(kernel, core, path->count, requests));
    json_put_string(json, "bandwidth_suffix", suffix);
    json_put_int(json, "display", 1);
    json_put_int(json, "memory_path", path->number);
    board_put_real(json, "peak_ratio", board_link_use(kernel, core, path->count));
    board_put_count(json, "request", requests);
    json_put_string(json, "request_suffix", suffix);
    json_close(json, '}');
}

/* These are numbers, which cannot say NA: a unit that was not counted is left out. */
static void put_unit(const struct board_kernel *kernel, struct json_writer *json, const char *key,
                     const struct board_core *core, enum board_count busy)
{
    float percent = core ? board_busy_percent(kernel, core, busy) : NAN;

    if (!core || isnan(percent))
        return;
    json_open(json, key, '{');
    board_put_integer(json, "cycle", board_count(kernel, core, busy));
    visualize_put_float(json, "ratio", percent);
    board_put_integer(json, "total_cycles", board_core_cycles(kernel, core));
    json_close(json, '}');
}

static void put_l2(const struct board_kernel *kernel, struct json_writer *json,
                   struct board_block block)
{
    double hits = board_block_count(kernel, block, COUNT_L2_HITS);
    double misses = board_block_count(kernel, block, COUNT_L2_FILLS);

    json_open(json, "L2cache", '{');
    board_put_count(json, "hit", hits);
    board_put_real(json, "hit_ratio", board_percent(hits, hits + misses));
    board_put_count(json, "miss", misses);
    board_put_count(json, "total_request", hits + misses);
    json_close(json, '}');
}

static void put_block(const struct board_kernel *kernel, struct json_writer *json,
                      struct board_block block, size_t blocks)
{
    struct text_list advice = {0};

    json_open(json, NULL, '{');
    put_unit(kernel, json, "Cube", board_block_core(kernel, block, CORE_CUBE, 0), COUNT_CUBE_BUSY);
    put_l2(kernel, json, block);
    put_unit(kernel, json, "Vector", board_block_core(kernel, block, CORE_VECTOR, 0),
             COUNT_VECTOR_BUSY);
    put_unit(kernel, json, "Vector1", board_block_core(kernel, block, CORE_VECTOR, 1),
             COUNT_VECTOR_BUSY);
    board_advise_units(kernel, block, &advice);
    board_put_advice(json, &advice);
    board_put_block_id(kernel, json, "core_no", block.first);
    json_open(json, "memory_unit", '[');
    for (const struct path *path = paths[kernel->soc.family]; path->count; path++)
        put_path(kernel, json, block, blocks, path);
    json_close(json, ']');
    json_put_string(json, "op_type", board_type_name(kernel->type));
    json_put_string(json, "soc", kernel->soc.family == OP_FAMILY_310P ? "310P" : "910B");
    json_close(json, '}');
}

void board_view_memory_map(const struct board_kernel *kernel, struct json_writer *json)
{
    size_t blocks = 0;

    for (struct board_block block = {0}; board_next_block(kernel, &block);)
        blocks++;
    json_open(json, NULL, '{');
    json_open(json, "core_memory_map", '[');
    for (struct board_block block = {0}; board_next_block(kernel, &block);)
        put_block(kernel, json, block, blocks);
    json_close(json, ']');
    json_close(json, '}');
}
