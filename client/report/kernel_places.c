#include "client/report/kernel_places.h"

#include "client/base/folders.h"
#include "client/op/simulator/results.h"
#include "client/op/simulator/saved.h"
#include "client/op/visualize_file.h"
#include "common/ascend/op_dump.h"
#include "common/path.h"
#include "common/text.h"
#include "common/xalloc.h"

#include <libgen.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    SEARCH_DEPTH = 4 /* OPPROF_<time>/device<N>/<kernel>/<i> */
};

static bool holds(const char *directory, const char *name)
{
    char *path = xasprintf("%s/%s", directory, name);
    bool exists = access(path, F_OK) == 0;

    free(path);
    return exists;
}

/* A board's always has the basic block. */
static bool holds_simulators_file(const char *directory)
{
    char *path = xasprintf("%s/" VISUALIZE_FILE_NAME, directory);
    struct visualize_file file;
    struct error ignored;
    bool opened = visualize_open(&file, path, &ignored);
    bool simulators = opened && file.count && !visualize_find(&file, VISUALIZE_BASIC);

    if (opened)
        visualize_close(&file);
    free(path);
    return simulators;
}

/* A kernel's launches are numbered directories side by side. */
static size_t count_earlier_launches(const struct kernel_places *places, const char *directory)
{
    const struct kernel_place *last = places->count ? &places->items[places->count - 1] : NULL;
    const char *name = strrchr(directory, '/') + 1;
    bool follows = last && !name[strspn(name, "0123456789")] &&
                   strncmp(last->directory, directory, (size_t)(name - directory)) == 0;

    return follows ? last->earlier_launches + 1 : 0;
}

static bool add_place(struct kernel_places *places, const char *directory, const char *dump)
{
    struct kernel_place place = {
        .has_board_dump = holds(dump, OP_DUMP_DURATION) || holds(dump, "DeviceProf1.bin"),
        .has_simulator_logs = simulator_logs_exist(dump),
        .has_simulator_results = saved_simulation_exists(directory) ||
                                 holds(directory, SIMULATOR_DIRECTORY "/" VISUALIZE_FILE_NAME)};

    /* A run that was cut short may have left nothing else. */
    place.has_board_dump |= !place.has_simulator_logs && holds(dump, OP_DUMP_BASIC_INFO) &&
                            !place.has_simulator_results;
    if (!place.has_board_dump && !place.has_simulator_logs &&
        !holds(directory, VISUALIZE_FILE_NAME) && !place.has_simulator_results)
        return false;
    place.file_is_simulators = !place.has_board_dump && holds_simulators_file(directory);
    place.earlier_launches = count_earlier_launches(places, directory);
    place.directory = xstrdup(directory);
    place.dump = xstrdup(dump);
    *array_push(places) = place;
    return true;
}

static void search(struct kernel_places *places, const char *directory, unsigned depth)
{
    char *dump = xasprintf("%s/" OP_DUMP_DIRECTORY, directory);
    struct text_list inner = {0};

    if (!add_place(places, directory, dump) && depth < SEARCH_DEPTH)
        folders_list(directory, &inner);
    array_each (path, &inner)
        if (!text_equal(path_last_name(*path), "tmp_dump"))
            search(places, *path, depth + 1);
    text_list_free(&inner);
    free(dump);
}

struct kernel_places kernel_places_find(const char *root)
{
    struct kernel_places places = {0};
    char *copy = xstrdup(root);

    if (text_ends_with(root, "/" SIMULATOR_DIRECTORY) ||
        text_ends_with(root, "/" OP_DUMP_DIRECTORY))
        search(&places, dirname(copy), SEARCH_DEPTH);
    if (!places.count)
        search(&places, root, 0);
    if (!places.count)
        add_place(&places, root, root);
    free(copy);
    return places;
}

void kernel_places_free(struct kernel_places *places)
{
    array_each (place, places) {
        free(place->directory);
        free(place->dump);
    }
    array_free(places);
}
