#include "client/report/kernel_places.h"

#include "client/base/folders.h"
#include "client/op/opprof_search.h"
#include "client/op/simulator/results.h"
#include "client/op/simulator/saved.h"
#include "client/op/visualize_file.h"
#include "common/ascend/op_dump.h"
#include "common/log.h"
#include "common/path.h"
#include "common/text.h"
#include "common/xalloc.h"

#include <libgen.h>
#include <stdlib.h>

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
    const char *name = path_last_name(directory);
    bool follows = last && !name[strspn(name, "0123456789")] &&
                   strncmp(last->directory, directory, (size_t)(name - directory)) == 0;

    return follows ? last->earlier_launches + 1 : 0;
}

static bool add_place(struct kernel_places *places, const char *directory, const char *dump)
{
    struct kernel_place place = {
        .has_board_dump =
            folder_holds(dump, OP_DUMP_DURATION) || folder_holds(dump, "DeviceProf1.bin"),
        .has_simulator_logs = simulator_logs_exist(dump),
        .has_simulator_results =
            saved_simulation_exists(directory) ||
            folder_holds(directory, SIMULATOR_DIRECTORY "/" VISUALIZE_FILE_NAME)};

    /* A run that was cut short may have left nothing else. */
    place.has_board_dump |= !place.has_simulator_logs && folder_holds(dump, OP_DUMP_BASIC_INFO) &&
                            !place.has_simulator_results;
    if (!place.has_board_dump && !place.has_simulator_logs &&
        !folder_holds(directory, VISUALIZE_FILE_NAME) && !place.has_simulator_results)
        return false;
    place.file_is_simulators = !place.has_board_dump && holds_simulators_file(directory);
    place.earlier_launches = count_earlier_launches(places, directory);
    place.directory = xstrdup(directory);
    place.dump = xstrdup(dump);
    *array_push(places) = place;
    return true;
}

static bool take_kernel(void *places, const char *directory)
{
    char *dump = xasprintf("%s/" OP_DUMP_DIRECTORY, directory);
    bool taken = add_place(places, directory, dump);

    free(dump);
    return taken;
}

struct kernel_places kernel_places_find(const char *root)
{
    struct kernel_places places = {0};
    char *copy = xstrdup(root);
    struct error error;

    if (text_ends_with(root, "/" SIMULATOR_DIRECTORY) ||
        text_ends_with(root, "/" OP_DUMP_DIRECTORY))
        take_kernel(&places, dirname(copy));
    if (!places.count && !opprof_search(root, take_kernel, &places, &error))
        log_warning("%s. The report lacks what it holds.", error.text);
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
