#include "client/cli/commands.h"
#include "common/log.h"

int command_analyze(const struct options *options UNUSED)
{
    log_error("--analyze is not built yet.");
    return EXIT_OTHER;
}
