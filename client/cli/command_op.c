#include "client/cli/commands.h"
#include "common/log.h"

int command_op(const struct options *options UNUSED)
{
    log_error("msprof op is not built yet.");
    return EXIT_OTHER;
}
