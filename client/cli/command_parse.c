#include "client/cli/commands.h"
#include "common/log.h"

int command_parse(const struct options *options UNUSED)
{
    log_error("--parse is not built yet.");
    return EXIT_OTHER;
}
