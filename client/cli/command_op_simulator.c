#include "client/cli/commands.h"
#include "common/log.h"

int command_op_simulator(const struct options *options UNUSED)
{
    log_error("msprof op simulator is not built yet.");
    return EXIT_OTHER;
}
