/* Every way to call msprof. Parsing and --help both come from this table. */
#pragma once

#include "client/cli/options.h"

struct command_row {
    enum mode mode;
    const char *name;      /* of a subcommand; NULL for a form that is known otherwise */
    const char *arguments; /* what follows the name */
    const char *help;
};

/* Each ends with a row that has no help. */
extern const struct command_row command_table[];
extern const struct command_row op_command_table[];
extern const struct command_row op_simulator_command_table[];
