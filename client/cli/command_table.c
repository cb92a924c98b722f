#include "client/cli/command_table.h"

#include <stddef.h>

const struct command_row command_table[] = {
    {MODE_RUN, NULL, "[options] application [arguments]", "profile an application"},
    {MODE_RUN, NULL, "--dynamic=on --pid=PID [options]", "attach to a running one"},
    {MODE_SYSTEM, NULL, "--sys-devices=LIST --sys-period=N",
     "sample devices, with options that say what"},
    {MODE_EXPORT, NULL, "--export=on --output=DIR [options]",
     "export captures; also --parse, --query, --analyze"},
    {MODE_OP, NULL, "op [simulator] [options] application",
     "tune one kernel; see msprof op --help"},
    {MODE_STATS, "stats", "DIR [options]", "where the time went; compares ranks"},
    {MODE_ADVISE, "advise", "DIR [options]", "what to try, ranked by the time at stake"},
    {MODE_DIFF, "diff", "A B [options]", "what got slower or faster from A to B"},
    {MODE_REPORT, "report", "DIR [options]", "one HTML file that opens in any browser"},
    {MODE_STATUS, "status", "", "devices, their holders and the queue"},
    {MODE_JOBS, "jobs", "", "past and running jobs"},
    {MODE_CANCEL, "cancel", "ID", "end a job; it still exports"},
    {MODE_DOCTOR, "doctor", "", "check this machine's set-up"},
    {MODE_RUN, NULL, "[options] -- status [arguments]", "profile a program named like a command"},
    {0},
};

const struct command_row op_command_table[] = {
    {MODE_OP, NULL, "op [options] application [arguments]",
     "measure kernels on a card, by replaying them"},
    {MODE_OP, NULL, "op [options] --config=FILE", "the same for a kernel object"},
    {MODE_OP_EXPORT, NULL, "op --export=DIR [--output=DIR]", "parse a saved dump again"},
    {MODE_OP_SIMULATOR, NULL, "op simulator ...", "see msprof op simulator --help"},
    {MODE_OP, NULL, "op ...", "also goes by the name msopprof"},
    {0},
};

const struct command_row op_simulator_command_table[] = {
    {MODE_OP_SIMULATOR, NULL, "op simulator [options] application [arguments]",
     "trace kernels in a simulator"},
    {MODE_OP_SIMULATOR, NULL, "op simulator [options] --config=FILE",
     "the same for a kernel object"},
    {MODE_OP_SIMULATOR_EXPORT, NULL, "op simulator [options] --export=DIR",
     "parse a simulator's logs"},
    {0},
};
