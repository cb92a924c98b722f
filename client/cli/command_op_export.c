#include "client/cli/commands.h"
#include "client/op/board/board.h"
#include "client/op/opprof_directory.h"
#include "common/log.h"

#include <stdlib.h>
#include <unistd.h>

static bool export_dumps(const struct options *options, struct error *error)
{
    const char *source = options->op.export_directory;
    struct board_places places;

    if (op_metrics_have(options->op.metrics, OP_METRIC_TIMELINE_DETAIL))
        return error_set(error, ERROR_INVALID,
                         "TimelineDetail comes from the simulator's logs: give those to "
                         "msprof op simulator --export.");
    /* Before the output is made, so that a wrong path leaves nothing behind. */
    if (!board_find(source, &places, error))
        return false;
    opprof_warn_if_shared("--export", source);

    char *target = opprof_create_for_output(options->output, error);
    bool exported = target && board_export(&places, target, options->op.metrics, error);

    if (target && rmdir(target) != 0)
        log_info("Profiling results saved in %s", target);
    board_places_free(&places);
    free(target);
    return exported;
}

int command_op_export(const struct options *options)
{
    struct error error;

    if (export_dumps(options, &error))
        return EXIT_SUCCESS;
    log_error("%s", error.text);
    return error_exit_status(error.code);
}
