#include "client/op/board/detail.h"

#include "client/base/folders.h"
#include "client/base/sort.h"
#include "common/xalloc.h"

#include <math.h>
#include <stdlib.h>

DEFINE_SORT(sort_instructions, struct board_instruction, a->address < b->address)

uint32_t board_detail_present(const struct board_kernel *kernel)
{
    char *map = folder_first_match(kernel->dump, BOARD_BLOCK_MAP_PATTERN);
    bool counts = map || folder_holds(kernel->dump, OP_DUMP_BLOCK_COUNTS);

    free(map);
    return (counts ? OP_METRIC_BIT(OP_METRIC_SOURCE) : 0) |
           (folder_holds(kernel->dump, OP_DUMP_MOVES) ? OP_METRIC_BIT(OP_METRIC_MEMORY_DETAIL) : 0);
}

struct board_instruction *board_detail_instruction(struct board_detail *detail, uint64_t address)
{
    return map_item(&detail->by_address, address, &detail->instructions, .address = address,
                    .executed = NAN);
}

void board_detail_read(struct board_kernel *kernel)
{
    static const struct {
        enum op_metric metric;
        void (*read)(struct board_kernel *kernel);
        const char *absence;
    } parts[] = {
        {OP_METRIC_SOURCE, board_read_block_counts,
         "counts of basic blocks, so there are no code hot spots"},
        {OP_METRIC_MEMORY_DETAIL, board_read_moves,
         OP_DUMP_MOVES
         ", so there is no cache heatmap and no bandwidth of the cube's MTE1 and MTE2"},
    };
    struct board_detail *detail = kernel->detail = xcalloc(1, sizeof(*detail));

    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        if (!op_metrics_have(kernel->metrics, parts[i].metric))
            continue;
        if (op_metrics_have(board_detail_present(kernel), parts[i].metric))
            parts[i].read(kernel);
        else
            text_list_format(&kernel->warnings,
                             "%s: the dump has no %s. On a card only the vendor's instrumenter "
                             "records that.",
                             op_metric_name(parts[i].metric), parts[i].absence);
    }
    map_free(&detail->by_address);
    sort_instructions(detail->instructions.items, detail->instructions.count);
}

void board_detail_free(struct board_detail *detail)
{
    if (!detail)
        return;
    array_free(&detail->instructions);
    array_free(&detail->lookups);
    free(detail);
}
