#include "client/cli/commands.h"
#include "client/cli/op_simulator_settings.h"
#include "client/op/opprof_directory.h"
#include "client/op/simulator/export.h"
#include "client/op/simulator/installation.h"
#include "common/log.h"

#include <stdlib.h>
#include <unistd.h>

static bool export_logs(const struct options *options, struct error *error)
{
    const struct op_options *op = &options->op;
    struct results_request wishes = op_simulator_wishes(op);

    if (op->soc_version && !installation_soc_named(op->soc_version, &wishes.soc, error))
        return false;

    char *root = opprof_create_for_output(options->output, error);

    if (!root)
        return false;
    opprof_warn_if_shared("--export", op->export_directory);

    bool exported = simulator_export(op->export_directory, root, &wishes, error);

    /* This removes it only if nothing was written. */
    if (rmdir(root) != 0)
        log_info("Profiling results saved in %s", root);
    free(root);
    return exported;
}

int command_op_simulator_export(const struct options *options)
{
    struct error error;

    if (export_logs(options, &error))
        return EXIT_SUCCESS;
    log_error("%s", error.text);
    return EXIT_OTHER;
}
