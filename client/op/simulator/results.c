/* One worker reads, writes and frees a core, and adds it to the shared files in its turn. */
#include "client/op/simulator/results.h"

#include "client/base/sort.h"
#include "client/base/workers.h"
#include "client/op/simulator/core_output.h"
#include "client/op/simulator/instruction_table.h"
#include "client/op/simulator/summary.h"
#include "client/op/simulator/survey.h"
#include "client/op/simulator/throughput.h"
#include "client/op/simulator/turns.h"
#include "client/op/simulator/warnings.h"
#include "common/ascend/op_dump.h"
#include "common/io.h"
#include "common/path.h"
#include "common/text.h"
#include "common/xalloc.h"

#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    CORE_ID_BITS = 64
};

struct job {
    struct kernel_context kernel;
    struct origin origin;
    struct core_files_list files;
    struct ARRAY_OF(struct core_survey) cores;

    struct turns turns;
    atomic_bool failed;

    /* These belong to the worker whose turn it is. */
    struct error error;
    struct log_damage damage;
    struct pool losses; /* the warnings that say what the results lack */
    bool reported_wait;
    struct result_file trace;
    struct visualize_writer visualize;
    struct out_buffer merged; /* feeds both */
    struct instruction_table table;
    struct core_summaries summaries;
    struct throughput throughput;
};

DEFINE_SORT(sort_cores, struct core_survey, core_id_compare(a->id, b->id) < 0)

static bool has_instructions(const struct core_files *files)
{
    return files->logs[LOG_STARTS].count || files->logs[LOG_ENDS].count;
}

static void open_source(struct kernel_context *kernel)
{
    const char *dump = kernel->request->dump_directory;
    uint64_t noted_pc = kernel->request->origin.start_pc;
    struct error error;

    kernel->lines = source_lines_open(dump, &error);
    kernel->start_pc = noted_pc ? noted_pc : source_start_pc(dump);
    if (!kernel->lines && error.code == ERROR_NOT_FOUND)
        simulator_warn(
            kernel->request->warnings,
            "No source lines: there is no debug information without " OP_DUMP_KERNEL_OBJECT
            ", the kernel's binary built with -g, beside the logs.");
    else if (!kernel->lines)
        simulator_warn(kernel->request->warnings, "No source lines: %s", error.text);
}

static void survey_one(void *context, size_t index)
{
    struct job *job = context;
    struct core_survey *core = &job->cores.items[index];

    survey_core(core, core->files, job->kernel.lines && !job->kernel.start_pc);
}

/* Two cores that claim the same block would overwrite each other's results. */
static void settle_names(struct job *job)
{
    bool clash = false;

    sort_cores(job->cores.items, job->cores.count);
    for (size_t i = 1; i < job->cores.count; i++)
        clash |= core_id_compare(job->cores.items[i - 1].id, job->cores.items[i].id) == 0;
    if (!clash)
        return;
    simulator_warn(
        job->kernel.request->warnings,
        "The logs do not give every core a block of its own, so cores are named as their "
        "files are.");
    array_each (core, &job->cores) {
        core->id = core->files->id;
        core->block = core->id.number;
    }
    sort_cores(job->cores.items, job->cores.count);
}

static bool select_cores(struct job *job, uint64_t wanted, struct error *error)
{
    uint64_t missing = wanted;

    array_keep(core, &job->cores, core->block < CORE_ID_BITS && wanted >> core->block & 1);
    array_each (core, &job->cores)
        missing &= ~(UINT64_C(1) << core->block);
    if (missing == wanted)
        return error_set(error, ERROR_NOT_FOUND,
                         "None of the cores that --core-id names has a log in %s.",
                         job->kernel.request->dump_directory);
    for (; missing; missing &= missing - 1)
        simulator_warn(job->kernel.request->warnings, "--core-id names core %d, which has no log.",
                       __builtin_ctzll(missing));
    return true;
}

static bool find_cores(struct job *job, struct error *error)
{
    const struct results_request *request = job->kernel.request;
    uint64_t lowest_pc = UINT64_MAX;

    array_each (files, &job->files)
        if (has_instructions(files))
            *array_push(&job->cores) = (struct core_survey){.files = files};
    if (!job->cores.count)
        return simulator_logs_missing(request->dump_directory, error);
    open_source(&job->kernel);
    workers_run(job->cores.count, survey_one, job);
    array_each (core, &job->cores)
        lowest_pc = MIN_OF(lowest_pc, core->lowest_pc);
    if (!job->kernel.start_pc)
        job->kernel.start_pc = lowest_pc;
    settle_names(job);
    return !request->core_ids || select_cores(job, request->core_ids, error);
}

static int write_merged(void *target, const void *data, size_t size)
{
    struct job *job = target;
    struct result_file *files[] = {&job->trace, &job->visualize.file};
    int failure = 0;

    for (size_t i = 0; i < COUNT_OF(files) && !failure; i++)
        failure = result_file_append(files[i], data, size);
    return failure;
}

/* After --timeout this is where a kernel that hangs is hanging. */
static void report_endless_wait(struct job *job, const struct core_output *core, const char *name)
{
    const struct execution *wait = &core->run.endless_wait;
    const struct site *site = &core->run.sites.items[wait->site];
    struct source_stack stack;

    source_lines_find(job->kernel.lines, site->pc - job->kernel.start_pc, &stack);

    const struct source_frame *frame = source_stack_inner(&stack);
    char *place =
        frame ? xasprintf("%s:%u", frame->file, frame->line) : xasprintf("0x%" PRIx64, site->pc);

    simulator_warn(&job->losses,
                   "%s was still waiting when its log ended: %s at %s, since cycle %" PRIu64 ".",
                   name, site_name(&core->run, site), place, wait->start);
    job->reported_wait = true;
    free(place);
}

static void merge_core(struct job *job, const struct core_output *core, struct core_id id)
{
    struct core_summary *summary = array_push(&job->summaries);

    summary->times = core->figures.times;
    core_id_format(id, summary->name);
    merged_trace_write_core(&job->merged, &core->text, id, job->summaries.count == 1);
    instruction_table_add(&job->table, summary->name, &core->run);
}

static void make_core(void *context, size_t index)
{
    struct job *job = context;
    const struct core_survey *survey = &job->cores.items[index];
    struct core_output core = {0};
    struct error error;
    char name[CORE_NAME_SIZE];

    core_id_format(survey->id, name);

    bool read = !job->failed && core_output_read(&core, &job->kernel, survey->files, &error);
    bool written = read && core_output_write(&core, &job->kernel, name, &error);

    turns_await(&job->turns, index);
    log_damage_add(&job->damage, &core.run.damage);
    if (core.run.has_endless_wait && !job->reported_wait)
        report_endless_wait(job, &core, name);
    if (written) {
        merge_core(job, &core, survey->id);
    } else if (read && !job->failed) {
        job->error = error;
        job->failed = true;
    } else if (!job->failed) {
        simulator_warn(&job->losses, "%s is left out. %s", name, error.text);
    }
    core_output_free(&core);
    turns_pass(&job->turns);
}

static void read_transfers(void *context, size_t index)
{
    struct job *job = context;
    const struct log *log = &job->files.items[index].logs[LOG_TRANSFERS];
    struct throughput own = {0};
    struct log_damage damage = {0};
    struct error error;
    bool readable = throughput_read(&own, log, job->kernel.request->soc.megahertz, &damage, &error);

    turns_await(&job->turns, index);
    if (!readable)
        simulator_warn(&job->losses, "The throughput lacks a core. %s", error.text);
    log_damage_add(&job->damage, &damage);
    throughput_add(&job->throughput, &own);
    throughput_free(&own);
    turns_pass(&job->turns);
}

static void add_throughput(struct job *job)
{
    array_each (files, &job->files)
        turns_add(&job->turns, files->logs[LOG_TRANSFERS].count ? files->bytes : 0);
    turns_run(&job->turns, read_transfers, job);
    if (!job->throughput.buckets.count && job->kernel.request->throughput == THROUGHPUT_WANTED)
        simulator_warn(job->kernel.request->warnings,
                       "PMSampling has no waveform: no core<N>.mte_log.dump records a transfer.");
    throughput_write(&job->merged, &job->throughput);
}

static void report_losses(struct job *job)
{
    log_damage_report(&job->damage, &job->losses);
    if (job->origin.unfinished)
        simulator_warn(&job->losses, "The kernel did not run to its end, so this is a part of it.");
    for (string_id id = 0; id < pool_count(&job->losses); id++)
        simulator_warn(job->kernel.request->warnings, "%s", pool_get(&job->losses, id).text);
}

static bool finish_files(struct job *job, struct error *error)
{
    const struct results_request *request = job->kernel.request;

    visualize_end(&job->visualize);
    instruction_table_write(&job->table, &job->visualize, job->kernel.lines, job->kernel.start_pc);

    bool traced = result_file_finish(&job->trace, error);

    if (!traced)
        result_file_discard(&job->visualize.file);
    return traced && visualize_finish(&job->visualize, error) &&
           simulation_summary_write(&job->summaries, &job->origin, &job->losses,
                                    request->soc.megahertz, job->kernel.directory, error);
}

static bool write_results(struct job *job, struct error *error)
{
    const struct results_request *request = job->kernel.request;

    result_file_create(&job->trace, job->kernel.directory, TRACE_FILE_NAME);
    job->trace.stage.way_to_less = "--core-id";
    visualize_create(&job->visualize, job->kernel.directory);
    visualize_begin(&job->visualize, VISUALIZE_TRACE);
    out_init(&job->merged, write_merged, job);
    trace_write_head(&job->merged, MERGED_TRACE_SCHEMA, request->origin.software_device);
    job->table.capacity = job->cores.count;
    array_each (core, &job->cores)
        turns_add(&job->turns, core->files->bytes);
    turns_run(&job->turns, make_core, job);

    bool usable = !job->failed && job->summaries.count;

    if (usable && request->throughput != THROUGHPUT_UNWANTED)
        add_throughput(job);
    out_literal(&job->merged, TRACE_TAIL);
    out_finish(&job->merged);
    report_losses(job);
    if (usable)
        return finish_files(job, error);
    result_file_discard(&job->trace);
    result_file_discard(&job->visualize.file);
    rmdir(job->kernel.directory);
    *error = job->error;
    return !job->failed && error_set(error, ERROR_INVALID, "No core in %s has a whole instruction.",
                                     request->dump_directory);
}

bool simulator_results_make(const struct results_request *request, struct error *error)
{
    struct job job = {
        .kernel.request = request,
        .origin = request->origin,
        .kernel.directory = xasprintf("%s/" SIMULATOR_DIRECTORY, request->kernel_directory),
    };

    text_copy(job.origin.soc, sizeof(job.origin.soc), request->soc.name);
    if (request->is_one_of_many)
        result_stamp(job.kernel.stamp);
    storage_spill_into(job.kernel.directory);

    bool made = log_files_list(request->dump_directory, &job.files, error) &&
                find_cores(&job, error) &&
                (path_make_directories(job.kernel.directory, IO_DIRECTORY_MODE) ||
                 error_errno(error, "Cannot make the directory %s", job.kernel.directory)) &&
                write_results(&job, error);

    if (made && !request->warnings)
        simulation_summary_print(&job.summaries, &job.origin, request->soc.megahertz);
    pool_free(&job.losses);
    throughput_free(&job.throughput);
    array_free(&job.summaries);
    instruction_table_free(&job.table);
    array_free(&job.cores);
    log_files_free(&job.files);
    source_lines_close(job.kernel.lines);
    free(job.kernel.directory);
    return made;
}

bool simulator_logs_exist(const char *directory)
{
    struct core_files_list cores;
    struct error error;
    bool exist = false;

    if (log_files_list(directory, &cores, &error))
        array_each (files, &cores)
            exist |= has_instructions(files);
    log_files_free(&cores);
    return exist;
}

bool simulator_logs_missing(const char *directory, struct error *error)
{
    return error_set(error, ERROR_NOT_FOUND,
                     "%s holds no instruction log, such as core0.veccore0.instr_log.dump, or only "
                     "empty ones. A run keeps its logs with --dump=on.",
                     directory);
}
