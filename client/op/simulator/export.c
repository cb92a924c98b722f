#include "client/op/simulator/export.h"

#include "client/base/folders.h"
#include "client/op/simulator/installation.h"
#include "client/op/simulator/warnings.h"
#include "common/log.h"
#include "common/text.h"
#include "common/xalloc.h"

#include <stdlib.h>

#define DEFAULT_SOC "Ascend910B1"
#define DUMP_ENDING "/dump"

enum {
    MAX_DEPTH = 4 /* device<N>/<kernel>/<i>/dump */
};

struct found {
    char *path;
    unsigned depth;
};

struct found_list ARRAY_OF(struct found);

static void add_children(struct found_list *list, struct found parent)
{
    struct text_list inner = {0};

    folders_list(parent.path, &inner);
    array_each (path, &inner)
        *array_push(list) = (struct found){*path, parent.depth + 1};
    array_free(&inner);
}

/* `source` itself if it holds logs, else the directories named dump under it that do. */
static struct found_list find_dumps(const char *source)
{
    struct found_list visited = {0}, dumps = {0};

    *array_push(&visited) = (struct found){xstrdup(source), 0};
    for (size_t i = 0; i < visited.count; i++) {
        struct found place = visited.items[i];

        if ((!place.depth || text_ends_with(place.path, DUMP_ENDING)) &&
            simulator_logs_exist(place.path)) {
            *array_push(&dumps) = place;
            continue;
        }
        if (place.depth < MAX_DEPTH)
            add_children(&visited, place);
        free(place.path);
    }
    array_free(&visited);
    return dumps;
}

static bool choose_soc(struct results_request *request, struct error *error)
{
    const char *noted = request->origin.soc;

    if (!request->soc.name && *noted)
        return installation_soc_named(noted, &request->soc, error);
    if (!request->soc.name && !installation_soc_on_path(&request->soc)) {
        simulator_warn(request->warnings,
                       "Neither --soc-version nor LD_LIBRARY_PATH names the chip, so times are for "
                       "the clock of " DEFAULT_SOC ".");
        return simulated_soc_find(DEFAULT_SOC, &request->soc, error);
    }
    if (*noted && !text_equal(noted, request->soc.name))
        simulator_warn(request->warnings,
                       "These logs are from %s, but times are for the clock of %s.", noted,
                       request->soc.name);
    return true;
}

static bool export_one(const char *dump, const char *target, struct results_request request,
                       struct error *error)
{
    request.dump_directory = dump;
    request.kernel_directory = target;
    origin_read(&request.origin, dump);
    return choose_soc(&request, error) && simulator_results_make(&request, error);
}

bool simulator_export(const char *source, const char *root, const struct results_request *wishes,
                      struct error *error)
{
    struct found_list dumps = find_dumps(source);
    size_t failures = 0, count = dumps.count;
    struct results_request one_of_many = *wishes;
    bool made = true;

    one_of_many.is_one_of_many = true;
    /* With none, the parser names what is wrong with `source`. */
    if (!count)
        made = simulator_results_make(&(struct results_request){.dump_directory = source,
                                                                .kernel_directory = root,
                                                                .soc.name = ""},
                                      error);
    if (count == 1)
        made = export_one(dumps.items[0].path, root, *wishes, error);
    array_each (dump, &dumps) {
        const char *place = dump->path + strlen(source);
        char *target = xasprintf("%s%.*s", root, (int)(strlen(place) - strlen(DUMP_ENDING)), place);

        if (count > 1 && !export_one(dump->path, target, one_of_many, error)) {
            log_error("%s", error->text);
            failures++;
        }
        free(target);
        free(dump->path);
    }
    array_free(&dumps);
    return made && (!failures ||
                    error_set(error, ERROR_INVALID, "%zu of the %zu launches could not be parsed.",
                              failures, count));
}
