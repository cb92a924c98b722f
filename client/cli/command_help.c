#include "client/cli/commands.h"
#include "client/cli/option_table.h"

#include <stdio.h>
#include <string.h>

enum {
    HELP_COLUMN = 34,
    HELP_WIDTH = 100,
};

static const char usage[] =
    "Usage:\n"
    "  msprof [options] application [arguments]    profile an application\n"
    "  msprof --dynamic=on --pid=PID [options]     attach to a running one\n"
    "  msprof --sys-devices=LIST --sys-period=N    sample devices, with options that say what\n"
    "  msprof --export=on --output=DIR [options]   export captures; also --parse, --query, "
    "--analyze\n"
    "  msprof op [simulator] [options] application tune one kernel; see msprof op --help\n"
    "  msprof status                               devices, their holders and the queue\n"
    "  msprof jobs                                 past and running jobs\n"
    "  msprof cancel ID                            end a job; it still exports\n"
    "  msprof doctor                               check this machine's set-up\n"
    "  msprof [options] -- status [arguments]      profile a program named like a command\n"
    "\n"
    "Options:\n";

static const char op_usage[] =
    "Usage:\n"
    "  msprof op [options] application [arguments]   measure kernels on a card, by replaying them\n"
    "  msprof op [options] --config=FILE             the same for a kernel object\n"
    "  msprof op --export=DIR [--output=DIR]         parse a saved dump again\n"
    "  msprof op simulator ...                       see msprof op simulator --help\n"
    "msopprof is another name for msprof op.\n"
    "\n"
    "Options:\n";

static const char op_simulator_usage[] =
    "Usage:\n"
    "  msprof op simulator [options] application [arguments]   trace kernels in a simulator\n"
    "  msprof op simulator [options] --config=FILE             the same for a kernel object\n"
    "  msprof op simulator [options] --export=DIR              parse a simulator's logs\n"
    "\n"
    "Options:\n";

static const char statuses[] =
    "\n"
    "Exit status: the application's own if not 0; else 0, 75 device or directory busy,\n"
    "77 not permitted, 65 incomplete under --strict, 255 any other failure.\n";

static void print_wrapped(const char *text, int column)
{
    while (*text) {
        int length = (int)strcspn(text, " ");

        if (column + 1 + length > HELP_WIDTH) {
            putchar('\n');
            column = 0;
        }
        column += printf("%*s%.*s", MAX_OF(HELP_COLUMN - column, 1), "", length, text);
        text += length + (text[length] == ' ');
    }
    putchar('\n');
}

int command_help(const struct options *options)
{
    if (options->op_modes)
        fputs(options->op_modes == MODES_OP ? op_usage : op_simulator_usage, stdout);
    else
        fputs(usage, stdout);
    for (const struct option_row *row = options_table(options); row->name; row++) {
        if (row->kind == OPTION_UNBUILT || !options_offers(options, row))
            continue;
        int column = printf("  --%s", row->name);
        if (row->kind == OPTION_OPTIONAL_NUMBER)
            column += printf("[=%s]", row->value);
        else if (row->value)
            column += printf("=%s", row->value);
        print_wrapped(row->help, column < HELP_COLUMN ? column : HELP_WIDTH);
    }
    fputs(statuses, stdout);
    return 0;
}

int command_version(const struct options *options UNUSED)
{
    puts("msprof " MSPROF_VERSION);
    return 0;
}
