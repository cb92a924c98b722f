#include "client/analyze/op_groups.h"

#include "client/analyze/labels.h"
#include "client/analyze/units.h"
#include "client/base/folders.h"
#include "client/op/board/board.h"
#include "client/op/opprof_search.h"
#include "client/op/simulator/saved.h"
#include "common/clock.h"
#include "common/text.h"
#include "common/xalloc.h"

#include <stdlib.h>

#define TIME_COLUMN "_time(us)"

struct search {
    struct op_groups *groups;
    size_t measured; /* launches on a card */
};

static void add_time(struct group_list *list, const char *kernel, const char *detail, double us,
                     enum timing timing)
{
    if (label_matches(list->pattern, kernel))
        groups_count(list, groups_row(list, kernel, detail), time_round(fmax(us, 0) * NS_PER_US))
            ->timing = timing;
    else
        list->filtered = true;
}

static void leave_out(struct op_groups *groups, const char *place, const char *why)
{
    text_list_format(&groups->problems, "Left out: %s: %s", place, why);
    groups->unreadable++;
}

static void add_board_pipes(struct op_groups *groups, const struct board_kernel *kernel)
{
    struct board_table table = {0};

    board_table_build(kernel, OP_METRIC_PIPE, &table);
    array_each (column, &table) {
        double sum = 0, cores = 0;

        if (!text_ends_with(column->name, TIME_COLUMN))
            continue;
        for (size_t i = 0; i < kernel->cores.count; i++) {
            sum += isnan(column->values[i]) ? 0 : column->values[i];
            cores += !isnan(column->values[i]);
        }
        column->name[strlen(column->name) - strlen(TIME_COLUMN)] = '\0';
        if (sum > 0)
            add_time(&groups->pipes, kernel->name, column->name, sum / cores, TIMING_REPLAY);
    }
    board_table_free(&table);
}

static void add_launch(struct op_groups *groups, const char *dump)
{
    struct error error;
    struct board_kernel *kernel = board_load(dump, 0, &error);

    if (!kernel) {
        leave_out(groups, dump, error.text);
        return;
    }
    array_each (warning, &kernel->warnings)
        text_list_format(&groups->problems, "%s: %s", kernel->name, *warning);
    if (isnan(kernel->duration)) {
        leave_out(groups, dump, "the dump does not give the kernel's duration.");
    } else {
        add_time(&groups->kernels, kernel->name, board_type_name(kernel->type), kernel->duration,
                 TIMING_REPLAY);
        add_board_pipes(groups, kernel);
    }
    groups->simulated |= kernel->collection.simulated;
    board_free(kernel);
}

/* A pipe of the cube cores and its namesake on the vector cores are told apart. */
static void add_simulated_pipes(struct op_groups *groups, const struct saved_simulation *run,
                                const char *kernel)
{
    struct group_list sums = {0};

    array_each (core, &run->cores) {
        bool is_cube = strstr(pool_get(&run->strings, core->name).text, "cube") != NULL;

        array_each (pipe, &core->pipes) {
            char *name = xasprintf("%s %s", is_cube ? "cube" : "vector",
                                   pool_get(&run->strings, pipe->name).text);

            add_time(&sums, kernel, name, pipe->busy_us, TIMING_EXACT);
            free(name);
        }
    }
    array_each (sum, &sums.groups)
        if (sum->total)
            add_time(&groups->pipes, kernel, sum->detail, group_mean(sum) / NS_PER_US,
                     TIMING_EXACT);
    groups_free(&sums);
}

/* A kernel lasts as long as its slowest core. */
static void add_simulation(struct op_groups *groups, const char *directory)
{
    struct saved_simulation run;
    struct error error;
    double longest = 0;

    groups->source = OP_SOURCE_SIMULATOR;
    groups->simulated = true;
    if (!saved_simulation_load(&run, directory, &error)) {
        leave_out(groups, directory, error.text);
        return;
    }
    const char *kernel = pool_get(&run.strings, run.kernel).text;

    kernel = *kernel ? kernel : "kernel";
    array_each (core, &run.cores)
        longest = fmax(longest, core->duration_us);
    add_time(&groups->kernels, kernel, "", longest, TIMING_EXACT);
    add_simulated_pipes(groups, &run, kernel);
    saved_simulation_free(&run);
}

/* With TimelineDetail, a launch on a card has a simulator's results too; it stays the card's. */
static bool take_simulation(void *context, const char *directory)
{
    struct search *search = context;
    bool measured = folder_holds(directory, OP_DUMP_DIRECTORY "/" OP_DUMP_DURATION);
    bool simulated = !measured && saved_simulation_exists(directory);

    search->measured += measured;
    if (simulated)
        add_simulation(search->groups, directory);
    return measured || simulated;
}

struct op_groups op_groups_read(const char *directory, const char *pattern)
{
    struct op_groups groups = {.kernels = {.key = GROUP_KERNEL, .pattern = pattern},
                               .pipes = {.key = GROUP_PIPE, .pattern = pattern}};
    struct board_places places = {0};
    struct search search = {.groups = &groups};
    struct error error;

    if (!opprof_search(directory, take_simulation, &search, &error))
        *array_push(&groups.problems) = xstrdup(error.text);
    if (groups.source && search.measured)
        text_list_format(&groups.problems,
                         "Left out: %zu launch%s on a card, beside a simulator's results.",
                         search.measured, search.measured == 1 ? "" : "es");
    if (!groups.source && board_find(directory, &places, &error)) {
        groups.source = OP_SOURCE_BOARD;
        array_each (place, &places)
            add_launch(&groups, place->dump);
    }
    board_places_free(&places);
    groups_finish(&groups.kernels);
    groups_finish(&groups.pipes);
    return groups;
}

void op_groups_free(struct op_groups *groups)
{
    groups_free(&groups->kernels);
    groups_free(&groups->pipes);
    text_list_free(&groups->problems);
}
