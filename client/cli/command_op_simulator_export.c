#include "client/cli/commands.h"
#include "common/log.h"

int command_op_simulator_export(const struct options *options UNUSED)
{
    log_error("msprof op simulator --export is not built yet.");
    return EXIT_OTHER;
}
