#include "client/cli/commands.h"
#include "client/cli/op_run.h"
#include "client/cli/op_timeline.h"
#include "client/op/board/board.h"
#include "client/op/opprof_directory.h"
#include "client/op/opprof_search.h"
#include "common/log.h"

#include <stdlib.h>

static bool prepare(void *timeline, struct environment *environment, const char *root UNUSED,
                    struct error *error UNUSED)
{
    op_timeline_prepare(timeline, environment);
    return true;
}

static bool parse(void *timeline, const char *directory, bool is_one_of_many, struct error *error)
{
    bool parsed = board_parse(directory, is_one_of_many, error);

    if (!parsed)
        op_timeline_discard(directory);
    return parsed && op_timeline_add(timeline, directory, is_one_of_many, error);
}

int command_op(const struct options *options)
{
    static const enum replay_method methods[] = {
        [OP_OPTION_REPLAY_KERNEL] = REPLAY_KERNEL,
        [OP_OPTION_REPLAY_APPLICATION] = REPLAY_APPLICATION,
        [OP_OPTION_REPLAY_RANGE] = REPLAY_RANGE,
    };
    struct op_timeline timeline = {.options = &options->op};
    const struct op_mode mode = {
        .method = methods[options->op.replay_mode],
        .metrics = options->op.metrics ? options->op.metrics : OP_METRICS_DEFAULT,
        .context = &timeline,
        .prepare = prepare,
        .parse = parse,
    };

    return op_run(options, &mode);
}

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
    if (error->code == ERROR_INCOMPLETE)
        log_warning(OPPROF_PART_LEFT_OUT, error->text);
    opprof_warn_if_shared("--export", source);

    char *target = opprof_create_for_output(options->output, error);
    bool exported = target && board_export(&places, target, options->op.metrics, error);

    if (target)
        op_announce_results(target);
    board_places_free(&places);
    free(target);
    return exported;
}

int command_op_export(const struct options *options)
{
    struct error error;

    return export_dumps(options, &error) ? 0 : command_fail(options, &error);
}
