/* A kernel that ran in a simulator: the results beside its logs, else those of the logs. */
#include "client/base/folders.h"
#include "client/op/simulator/export.h"
#include "client/op/simulator/saved.h"
#include "client/report/kernel.h"
#include "client/report/scratch.h"
#include "common/clock.h"
#include "common/xalloc.h"

#include <math.h>
#include <stdlib.h>

#define ORIGIN "simulator"

static void write_core(struct json_writer *json, const struct pool *strings,
                       const struct saved_core *core)
{
    json_open(json, NULL, '{');
    json_put_string(json, "name", pool_get(strings, core->name).text);
    json_put_real(json, "duration_ns", core->duration_us * NS_PER_US);
    json_put_int(json, "executed", (int64_t)core->executed);
    json_open(json, "busy_ns", '{');
    array_each (pipe, &core->pipes)
        json_put_real(json, pool_get(strings, pipe->name).text, pipe->busy_us * NS_PER_US);
    json_close(json, '}');
    json_close(json, '}');
}

static void write_cores(struct kernel_part *part, const struct saved_simulation *simulation)
{
    struct json_writer *json = page_begin_block(part->contents->page, "%u-" ORIGIN "-cores",
                                                contents_next(part->contents));

    json_open(json, NULL, '{');
    json_put_string(json, "soc", pool_get(&simulation->strings, simulation->soc).text);
    json_put_bool(json, "software_device", simulation->software_device);
    json_open(json, "cores", '[');
    array_each (core, &simulation->cores)
        write_core(json, &simulation->strings, core);
    json_close(json, ']');
    json_close(json, '}');
    page_end_block(part->contents->page);
}

static void take_basics(struct part *entry, const struct saved_simulation *simulation)
{
    entry->kernel = xstrdup(pool_get(&simulation->strings, simulation->kernel).text);
    array_each (core, &simulation->cores)
        entry->duration_ns = fmax(entry->duration_ns, core->duration_us * NS_PER_US);
}

static bool write_results(struct kernel_part *part, const char *kernel_directory,
                          struct error *error)
{
    char *directory = xasprintf("%s/%s", kernel_directory,
                                part->place->file_is_simulators ? "." : SIMULATOR_DIRECTORY);
    struct saved_simulation simulation;
    bool has_cores = saved_simulation_exists(kernel_directory);
    bool loaded = has_cores && saved_simulation_load(&simulation, kernel_directory, error);
    uint32_t written = 0;

    if (loaded) {
        if (!part->entry.only_listed)
            write_cores(part, &simulation);
        if (!part->entry.kernel)
            take_basics(&part->entry, &simulation);
        array_each (loss, &simulation.losses)
            pool_add_cstr(&part->problems, pool_get(&simulation.strings, *loss).text);
        saved_simulation_free(&simulation);
    } else if (has_cores) {
        pool_add_cstr(&part->problems, error->text);
    }
    if (!kernel_write_file(part, ORIGIN, directory, &written, error))
        pool_add_cstr(&part->problems, error->text);
    free(directory);
    return loaded || written;
}

static bool write_from_logs(struct kernel_part *part, struct error *error)
{
    const struct results_request wishes = {
        .with_flags = true, .throughput = THROUGHPUT_IF_LOGGED, .warnings = &part->notes};
    struct scratch scratch;
    bool done = scratch_make(&scratch, part->contents->stage->directory, error) &&
                simulator_export(part->place->dump, scratch.path, &wishes, error) &&
                write_results(part, scratch.path, error);

    scratch_drop(&scratch);
    return done;
}

bool kernel_write_simulation(struct kernel_part *part, struct error *error)
{
    bool finished =
        part->place->file_is_simulators ||
        folder_holds(part->place->directory, SIMULATOR_DIRECTORY "/" VISUALIZE_FILE_NAME);

    return !finished && part->place->has_simulator_logs
               ? write_from_logs(part, error)
               : write_results(part, part->place->directory, error);
}
