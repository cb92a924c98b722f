#include "client/cli/commands.h"
#include "common/log.h"

int command_op_export(const struct options *options UNUSED)
{
    log_error("msprof op --export is not built yet.");
    return EXIT_OTHER;
}
