#include "client/op/board/advice.h"

#include "client/op/board/counts.h"
#include "common/text.h"
#include "common/xalloc.h"

#include <stdlib.h>

#define SLOW_CLOCK_SHARE 0.95
#define IDLE_UNIT_PERCENT 20
#define SLOW_PIPE_PERCENT 80

/* Frees the sentence. */
static void advise_once(struct text_list *advice, char *sentence)
{
    text_list_add_new(advice, sentence);
    free(sentence);
}

static const char *core_word(enum core_kind kind)
{
    return kind == CORE_CUBE ? "aicore" : "aivector";
}

void board_advise_frequency(const struct board_kernel *kernel, struct text_list *advice)
{
    uint64_t current, rated;

    if (text_to_u64(kernel->current_frequency, &current) &&
        text_to_u64(kernel->rated_frequency, &rated) && current &&
        (double)current <= SLOW_CLOCK_SHARE * (double)rated)
        text_list_format(advice, "The current frequency is lower than the rated frequency");
}

void board_advise_units(const struct board_kernel *kernel, struct board_block block,
                        struct text_list *advice)
{
    static const enum board_count units[CORE_KIND_COUNT] = {COUNT_CUBE_BUSY, COUNT_VECTOR_BUSY};

    for (const struct board_core *core = block.first; core < block.end; core++) {
        for (enum core_kind kind = 0; kind < CORE_KIND_COUNT; kind++) {
            if (!board_core_acts_as(kernel, core, kind) ||
                !(board_busy_percent(kernel, core, units[kind]) < IDLE_UNIT_PERCENT))
                continue;
            advise_once(advice, xasprintf("%s compute usage lower than %d%%", core_word(kind),
                                          IDLE_UNIT_PERCENT));
        }
    }
}

static float pipe_percent(const struct board_kernel *kernel, const struct board_core *core,
                          enum board_pipe pipe)
{
    return board_likely_bandwidth(kernel, core, pipe) * 100 / board_pipe_peak(kernel, core, pipe);
}

void board_advise_pipes(const struct board_kernel *kernel, struct board_block block,
                        struct text_list *advice)
{
    bool mix = kernel->type == BOARD_TYPE_MIX;

    for (const struct board_core *core = block.first; core < block.end; core++) {
        for (enum board_pipe pipe = BOARD_PIPE_MTE1; pipe <= BOARD_PIPE_MTE3; pipe++) {
            float percent = pipe_percent(kernel, core, pipe);

            if (!(percent > 0 && percent < SLOW_PIPE_PERCENT))
                continue;
            advise_once(advice,
                        xasprintf("%s%s%s bandwidth utilization lower than %d%% when active",
                                  mix ? core_word(core->kind) : "", mix ? " " : "",
                                  board_pipes[pipe].name, SLOW_PIPE_PERCENT));
        }
    }
}

static int compare_texts(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

void board_advise_kernel(const struct board_kernel *kernel, struct text_list *advice)
{
    size_t first = advice->count;

    board_advise_frequency(kernel, advice);
    for (struct board_block block = {0}; board_next_block(kernel, &block);) {
        board_advise_units(kernel, block, advice);
        board_advise_pipes(kernel, block, advice);
    }
    if (advice->count > first)
        qsort(advice->items + first, advice->count - first, sizeof(char *), compare_texts);
}
