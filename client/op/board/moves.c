/* MemoryDetail: the bytes that each instruction moves, and a model of L2 run over the moves. */
#include "client/base/sort.h"
#include "client/op/board/counts.h"
#include "client/op/board/detail.h"
#include "client/op/board/load.h"
#include "common/xalloc.h"

#include <stdlib.h>

enum {
    MOVE_LIMIT = 4 << 20, /* several times any buffer of a core */
};

/* Reads and writes both allocate. A way holds its line plus 1; the most recently used is first. */
struct cache_set {
    uint64_t ways[OP_L2_WAYS];
};

struct model {
    struct board_detail *detail;
    struct cache_set *sets;
    uint32_t set_count;
    struct map lookups;
};

DEFINE_SORT(sort_lookups, struct board_lookups,
            a->set != b->set   ? a->set < b->set
            : a->hit != b->hit ? a->hit
                               : a->address < b->address)

static bool look_up(struct cache_set *set, uint64_t line)
{
    size_t way = 0;

    while (way < OP_L2_WAYS - 1 && set->ways[way] != line + 1)
        way++;

    bool hit = set->ways[way] == line + 1;

    memmove(set->ways + 1, set->ways, way * sizeof(*set->ways));
    set->ways[0] = line + 1;
    return hit;
}

static void access_memory(struct model *model, uint64_t pc, uint64_t address, uint64_t bytes)
{
    struct board_instruction *instruction = board_detail_instruction(model->detail, pc);
    uint32_t row = (uint32_t)(instruction - model->detail->instructions.items);
    uint64_t lines =
        bytes ? (address % OP_L2_LINE_BYTES + bytes + OP_L2_LINE_BYTES - 1) / OP_L2_LINE_BYTES : 0;

    instruction->gm_bytes += bytes;
    for (uint64_t line = address / OP_L2_LINE_BYTES; lines--; line++) {
        uint32_t set = (uint32_t)(line % model->set_count);
        bool hit = look_up(&model->sets[set], line);

        *(hit ? &instruction->hits : &instruction->misses) += 1;
        map_item(&model->lookups, map_key(row, 2 * set + hit), &model->detail->lookups, .set = set,
                 .hit = hit, .address = pc)
            ->count++;
    }
}

static int compare_cube(const void *block, const void *item)
{
    const struct board_core *core = item;
    uint32_t wanted = *(const uint32_t *)block;

    return wanted != core->block ? (wanted < core->block ? -1 : 1) : -(core->kind != CORE_CUBE);
}

static void count_cube_load(struct board_kernel *kernel, const struct op_move_record *move)
{
    static const enum board_count links[BOARD_CUBE_BUFFERS] = {COUNT_GM_TO_L1, COUNT_GM_TO_L0A,
                                                               COUNT_GM_TO_L0B};
    uint32_t block = move->block;

    if (move->target >= BOARD_CUBE_BUFFERS || !kernel->cores.count)
        return;

    struct board_core *core =
        bsearch(&block, kernel->cores.items, kernel->cores.count, sizeof(*core), compare_cube);
    uint64_t size = board_request_bytes(kernel, links[move->target]);
    uint64_t requests = (move->source_bytes + size - 1) / size;

    if (core) {
        core->from_gm[move->target].bytes += (double)move->source_bytes;
        core->from_gm[move->target].requests += (double)requests;
    }
}

static bool is_sound(struct board_kernel *kernel, const struct op_move_record *moves, size_t size)
{
    if (size % sizeof(*moves)) {
        text_list_format(&kernel->warnings, "%s is cut short, so MemoryDetail is left out.",
                         OP_DUMP_MOVES);
        return false;
    }
    for (size_t i = 0; i < size / sizeof(*moves); i++) {
        if ((moves[i].source == OP_MEMORY_GM && moves[i].source_bytes > MOVE_LIMIT) ||
            (moves[i].target == OP_MEMORY_GM && moves[i].target_bytes > MOVE_LIMIT)) {
            text_list_format(
                &kernel->warnings,
                "Record %zu of %s moves more than a core holds: the file is damaged, so "
                "MemoryDetail is left out.",
                i + 1, OP_DUMP_MOVES);
            return false;
        }
    }
    return true;
}

void board_read_moves(struct board_kernel *kernel)
{
    size_t size = 0;
    struct op_move_record *moves = (void *)board_read_optional(kernel, OP_DUMP_MOVES, &size);

    if (!moves || !is_sound(kernel, moves, size)) {
        free(moves);
        return;
    }

    struct model model = {
        .detail = kernel->detail,
        .sets = xcalloc(kernel->soc.l2_sets, sizeof(*model.sets)),
        .set_count = kernel->soc.l2_sets,
    };

    for (const struct op_move_record *move = moves; move < moves + size / sizeof(*moves); move++) {
        if (move->source == OP_MEMORY_GM) {
            access_memory(&model, move->pc, move->source_address, move->source_bytes);
            count_cube_load(kernel, move);
        } else if (move->target == OP_MEMORY_GM) {
            access_memory(&model, move->pc, move->target_address, move->target_bytes);
        }
    }
    sort_lookups(model.detail->lookups.items, model.detail->lookups.count);
    model.detail->has_moves = true;
    map_free(&model.lookups);
    free(model.sets);
    free(moves);
}
