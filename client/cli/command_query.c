#include "client/cli/commands.h"
#include "common/log.h"

int command_query(const struct options *options UNUSED)
{
    log_error("--query is not built yet.");
    return EXIT_OTHER;
}
