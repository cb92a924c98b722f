#include "client/op/simulator/export.h"

#include "client/base/text_list.h"
#include "client/op/opprof_search.h"
#include "client/op/simulator/installation.h"
#include "client/op/simulator/warnings.h"
#include "common/ascend/op_dump.h"
#include "common/log.h"
#include "common/text.h"
#include "common/xalloc.h"

#include <stdlib.h>

#define DEFAULT_SOC "Ascend910B1"

struct finding {
    const char *source;
    struct text_list dumps;
};

/* Logs count in the source itself, and in the directories named dump under it. */
static bool take_logs(void *context, const char *directory)
{
    struct finding *finding = context;
    bool found = (text_equal(directory, finding->source) ||
                  text_ends_with(directory, "/" OP_DUMP_DIRECTORY)) &&
                 simulator_logs_exist(directory);

    if (found)
        *array_push(&finding->dumps) = xstrdup(directory);
    return found;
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

static bool export_many(const struct finding *finding, const char *root,
                        struct results_request request, struct error *error)
{
    size_t failures = 0;

    request.is_one_of_many = true;
    array_each (dump, &finding->dumps) {
        char *place = opprof_kernel_place(finding->source, *dump);
        char *target = xasprintf("%s/%s", root, place);

        if (!export_one(*dump, target, request, error)) {
            log_error("%s", error->text);
            failures++;
        }
        free(target);
        free(place);
    }
    return !failures ||
           error_set(error, ERROR_INVALID, "%zu of the %zu launches could not be parsed.", failures,
                     finding->dumps.count);
}

bool simulator_export(const char *source, const char *root, const struct results_request *wishes,
                      struct error *error)
{
    struct finding finding = {.source = source};
    bool searched = opprof_search(source, take_logs, &finding, error);

    if (!finding.dumps.count)
        return searched && simulator_logs_missing(source, error);
    if (!searched)
        simulator_warn(wishes->warnings, OPPROF_PART_LEFT_OUT, error->text);

    bool made = finding.dumps.count == 1 ? export_one(finding.dumps.items[0], root, *wishes, error)
                                         : export_many(&finding, root, *wishes, error);

    text_list_free(&finding.dumps);
    return made;
}
