#include "client/cli/commands.h"
#include "common/log.h"

int command_export(const struct options *options UNUSED)
{
    log_error("--export is not built yet.");
    return EXIT_OTHER;
}

bool command_export_check(const struct options *options UNUSED, struct error *error UNUSED)
{
    return true;
}

int command_export_collected(const struct options *options, char *const *captures UNUSED,
                             size_t count UNUSED)
{
    return command_export(options);
}
