#include "client/cli/commands.h"
#include "client/cli/op_run.h"
#include "client/cli/op_simulator_settings.h"
#include "client/op/simulator/run.h"
#include "common/log.h"

int command_op_simulator(const struct options *options)
{
    const struct op_options *op = &options->op;
    struct simulator_run run = {
        .wishes = op_simulator_wishes(op), .keeps_logs = op->dump, .runs_launcher = op->config};
    struct op_mode mode = simulator_run_mode(&run);
    struct error error;

    if (installation_find(&run.installation, op->soc_version, options->sim, &error))
        return op_run(options, &mode);
    log_error("%s", error.text);
    return EXIT_OTHER;
}
