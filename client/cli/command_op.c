#include "client/cli/commands.h"
#include "client/cli/op_run.h"
#include "client/op/board/board.h"

static bool parse(void *context UNUSED, const char *directory, bool is_one_of_many,
                  struct error *error)
{
    return board_parse(directory, is_one_of_many, error);
}

int command_op(const struct options *options)
{
    static const enum replay_method methods[] = {
        [OP_OPTION_REPLAY_KERNEL] = REPLAY_KERNEL,
        [OP_OPTION_REPLAY_APPLICATION] = REPLAY_APPLICATION,
        [OP_OPTION_REPLAY_RANGE] = REPLAY_RANGE,
    };
    const struct op_mode mode = {
        .method = methods[options->op.replay_mode],
        .metrics = options->op.metrics ? options->op.metrics : OP_METRICS_DEFAULT,
        .parse = parse,
    };

    return op_run(options, &mode);
}
