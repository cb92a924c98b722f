#include "client/op/simulator/core_output.h"

#include "common/io.h"
#include "common/path.h"
#include "common/xalloc.h"

#include <stdlib.h>

bool core_output_read(struct core_output *core, const struct kernel_context *kernel,
                      const struct core_files *files, struct error *error)
{
    const struct results_request *request = kernel->request;
    struct reading_rules rules = {.with_flags = request->with_flags,
                                  .pair_by_id = request->soc.family == SIMULATED_950};
    char name[CORE_NAME_SIZE];

    *core = (struct core_output){0};
    core_id_format(files->id, name);
    for (enum log_kind kind = LOG_STARTS; kind <= LOG_ENDS; kind++)
        if (!files->logs[kind].count)
            return error_set(error, ERROR_INCOMPLETE,
                             "%s%c%s.dump is missing or empty, so its instructions have no %s.",
                             name, files->id.unit == UNIT_WHOLE ? '_' : '.', log_kind_name(kind),
                             kind == LOG_STARTS ? "starts" : "ends");
    if (!core_run_read(&core->run, files, rules, error))
        return false;
    core_figures_make(&core->figures, &core->run, kernel->lines, kernel->start_pc);
    trace_text_make(&core->text, &core->run, &core->figures, request->soc.megahertz);
    return core->figures.times.instructions ||
           error_set(error, ERROR_INCOMPLETE, "No instruction has both its start and its end.");
}

static bool write_files(const struct core_output *core, const struct kernel_context *kernel,
                        const char *directory, const char *name, struct error *error)
{
    const struct results_request *request = kernel->request;
    const char *stamp = kernel->stamp;
    struct result_file file;

    core_figures_write_instructions(result_file_create(&file, directory,
                                                       "%s_" SIMULATOR_INSTRUCTION_TABLE "%s.csv",
                                                       name, stamp),
                                    &core->run, request->soc.megahertz);
    if (!result_file_finish(&file, error))
        return false;
    core_figures_write_lines(result_file_create(&file, directory, "%s_code_exe%s.csv", name, stamp),
                             &core->figures, request->soc.megahertz);
    if (!result_file_finish(&file, error))
        return false;
    own_trace_write(result_file_create(&file, directory, TRACE_FILE_NAME), &core->text,
                    request->origin.software_device);
    return result_file_finish(&file, error);
}

bool core_output_write(const struct core_output *core, const struct kernel_context *kernel,
                       const char *name, struct error *error)
{
    char *directory = xasprintf("%s/%s", kernel->directory, name);
    bool written = path_make_directories(directory, IO_DIRECTORY_MODE)
                       ? write_files(core, kernel, directory, name, error)
                       : error_errno(error, "Cannot make the directory %s", directory);

    free(directory);
    return written;
}

void core_output_free(struct core_output *core)
{
    trace_text_free(&core->text);
    core_figures_free(&core->figures);
    core_run_free(&core->run);
}
