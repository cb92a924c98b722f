#include "client/cli/commands.h"
#include "client/cli/op_run.h"
#include "client/cli/op_timeline.h"
#include "client/op/board/board.h"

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
