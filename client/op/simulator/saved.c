#include "client/op/simulator/saved.h"

#include "client/base/folders.h"
#include "client/op/simulator/saved_table.h"
#include "client/op/simulator/saved_trace.h"
#include "client/op/simulator/summary.h"
#include "common/ascend/op_dump.h"
#include "common/json_read.h"
#include "common/path.h"
#include "common/text.h"
#include "common/xalloc.h"

#include <fcntl.h>
#include <stdlib.h>

static bool times_from_summary(struct saved_core *core, struct pool *strings, const char *name,
                               const cJSON *summary)
{
    double megahertz = (double)json_member_integer(summary, "megahertz", 0);
    const cJSON *cores = cJSON_GetObjectItem(summary, "cores"), *entry, *pipe;

    cJSON_ArrayForEach (entry, cores) {
        const cJSON *busy = cJSON_GetObjectItem(entry, "busy_cycles");

        if (megahertz <= 0 || !text_equal(json_member_text(entry, "name"), name))
            continue;
        core->duration_us = (double)json_member_integer(entry, "cycles", 0) / megahertz;
        cJSON_ArrayForEach (pipe, busy)
            if (pipe->string && cJSON_IsNumber(pipe))
                *array_push(&core->pipes) = (struct saved_pipe){
                    pool_add_cstr(strings, pipe->string), pipe->valuedouble / megahertz};
        return true;
    }
    return false;
}

static bool load_core(struct saved_simulation *simulation, const char *parent, const char *name,
                      const cJSON *summary, struct error *error)
{
    struct pool *strings = &simulation->strings;
    struct saved_core *core = array_push(&simulation->cores);
    char *directory = xasprintf("%s/%s", parent, name);

    *core = (struct saved_core){.name = pool_add_cstr(strings, name)};

    bool loaded = saved_table_read(core, directory, error) &&
                  (times_from_summary(core, strings, name, summary) ||
                   saved_trace_read(core, strings, directory, error));

    free(directory);
    return loaded;
}

/* The names of the cores that have results in `directory`. */
static struct text_list list_cores(const char *directory)
{
    struct text_list inner = {0}, cores = {0};

    folders_list(directory, &inner);
    array_each (path, &inner) {
        struct core_id id;
        const char *rest = core_id_parse(path_last_name(*path), &id);

        if (rest && !*rest)
            *array_push(&cores) = xstrdup(path_last_name(*path));
    }
    text_list_free(&inner);
    return cores;
}

static cJSON *load_summary(struct saved_simulation *simulation, const char *kernel_directory)
{
    char *path = xasprintf("%s/" SIMULATOR_DIRECTORY "/" SIMULATION_SUMMARY_NAME, kernel_directory);
    char *dump = xasprintf("%s/" OP_DUMP_DIRECTORY, kernel_directory);
    struct error error;
    struct origin origin;
    cJSON *summary = json_read_file(AT_FDCWD, path, &error);
    const cJSON *losses = cJSON_GetObjectItem(summary, "losses"), *loss;

    if (summary)
        origin_from_json(&origin, summary);
    else
        origin_read(&origin, dump);
    simulation->kernel = pool_add_cstr(&simulation->strings, origin.kernel);
    simulation->soc = pool_add_cstr(&simulation->strings, origin.soc);
    simulation->software_device = origin.software_device;
    cJSON_ArrayForEach (loss, losses)
        if (cJSON_IsString(loss))
            *array_push(&simulation->losses) =
                pool_add_cstr(&simulation->strings, loss->valuestring);
    free(dump);
    free(path);
    return summary;
}

bool saved_simulation_load(struct saved_simulation *simulation, const char *kernel_directory,
                           struct error *error)
{
    char *directory = xasprintf("%s/" SIMULATOR_DIRECTORY, kernel_directory);
    struct text_list cores = list_cores(directory);
    bool loaded =
        cores.count > 0 ||
        error_set(error, ERROR_NOT_FOUND, "%s holds no results of a simulated core.", directory);

    *simulation = (struct saved_simulation){0};

    cJSON *summary = load_summary(simulation, kernel_directory);

    array_each (core, &cores)
        loaded = loaded && load_core(simulation, directory, *core, summary, error);
    if (!loaded)
        saved_simulation_free(simulation);
    cJSON_Delete(summary);
    text_list_free(&cores);
    free(directory);
    return loaded;
}

bool saved_simulation_exists(const char *kernel_directory)
{
    char *directory = xasprintf("%s/" SIMULATOR_DIRECTORY, kernel_directory);
    struct text_list cores = list_cores(directory);
    bool exists = cores.count > 0;

    text_list_free(&cores);
    free(directory);
    return exists;
}

void saved_simulation_free(struct saved_simulation *simulation)
{
    array_each (core, &simulation->cores)
        array_free(&core->pipes);
    array_free(&simulation->cores);
    array_free(&simulation->losses);
    pool_free(&simulation->strings);
}
