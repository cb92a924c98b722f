#include "client/cli/commands.h"
#include "client/cli/op_run.h"
#include "client/op/opprof_directory.h"
#include "client/op/simulator/export.h"
#include "client/op/simulator/run.h"
#include "common/log.h"

#include <stdlib.h>

static struct results_request wishes_of(const struct op_options *op)
{
    return (struct results_request){
        .with_flags = !op->simulator_metrics ||
                      op->simulator_metrics & OP_OPTION_SIMULATOR_RESOURCE_CONFLICT_RATIO,
        .throughput = op->simulator_metrics & OP_OPTION_SIMULATOR_PM_SAMPLING ? THROUGHPUT_WANTED
                                                                              : THROUGHPUT_UNWANTED,
        .core_ids = op->core_ids,
    };
}

int command_op_simulator(const struct options *options)
{
    const struct op_options *op = &options->op;
    struct simulator_run run = {
        .wishes = wishes_of(op), .keeps_logs = op->dump, .runs_launcher = op->config};
    struct op_mode mode = simulator_run_mode(&run);
    struct error error;

    return installation_find(&run.installation, op->soc_version, options->sim, &error)
               ? op_run(options, &mode)
               : command_fail(options, &error);
}

static bool export_logs(const struct options *options, struct error *error)
{
    const struct op_options *op = &options->op;
    struct results_request wishes = wishes_of(op);

    if (op->soc_version && !installation_soc_named(op->soc_version, &wishes.soc, error))
        return false;

    char *root = opprof_create_for_output(options->output, error);

    if (!root)
        return false;
    opprof_warn_if_shared("--export", op->export_directory);

    bool exported = simulator_export(op->export_directory, root, &wishes, error);

    op_announce_results(root);
    free(root);
    return exported;
}

int command_op_simulator_export(const struct options *options)
{
    struct error error;

    if (export_logs(options, &error))
        return 0;
    /* Logs that are too incomplete to use are a failure like any other, not 65. */
    log_error("%s", error.text);
    return EXIT_OTHER;
}
