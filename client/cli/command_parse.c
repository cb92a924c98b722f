/* Exports need no parsed files on disk, so a parse only checks the capture and leaves its verdict.
 */
#include "client/cli/captures.h"
#include "client/cli/commands.h"
#include "client/export/export.h"

static int parse_one(const char *path, const struct options *options)
{
    struct error error;
    bool complete;

    captures_log_start("parse", path);
    if (!export_capture(path, &(struct export_request){0}, &complete, &error))
        return captures_fail(&error);
    captures_log_done("parse", path);
    return captures_then_query(options->strict && !complete ? EXIT_INCOMPLETE : 0, path, options);
}

int command_parse(const struct options *options)
{
    return captures_command(options, parse_one);
}
