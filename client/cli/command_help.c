#include "client/cli/command_table.h"
#include "client/cli/commands.h"
#include "client/cli/option_table.h"
#include "client/cli/terminal.h"

#include <stdio.h>
#include <string.h>

enum {
    USAGE_COLUMN = 46,
    HELP_COLUMN = 34,
};

static const char statuses[] =
    "\n"
    "Exit status: the application's own if not 0; else 0, 75 device or directory busy,\n"
    "77 not permitted, 65 incomplete under --strict, 1 slower than --fail-above allows,\n"
    "255 any other failure.\n";

static void print_wrapped(const char *text, int column, int indent)
{
    while (*text) {
        int length = (int)strcspn(text, " ");

        if (column + 1 + length > TERMINAL_COLUMNS) {
            putchar('\n');
            column = 0;
        }
        column += printf("%*s%.*s", MAX_OF(indent - column, 1), "", length, text);
        text += length + (text[length] == ' ');
    }
    putchar('\n');
}

static void print_usage(const struct command_row *rows)
{
    puts("Usage:");
    for (const struct command_row *row = rows; row->help; row++) {
        int column = printf("  msprof %s%s%s", row->name ? row->name : "", row->name ? " " : "",
                            row->arguments);

        print_wrapped(row->help, column < USAGE_COLUMN ? column : TERMINAL_COLUMNS, USAGE_COLUMN);
    }
    puts("\nOptions:");
}

int command_help(const struct options *options)
{
    if (options->op_modes)
        print_usage(options->op_modes == MODES_OP ? op_command_table : op_simulator_command_table);
    else
        print_usage(command_table);
    for (const struct option_row *row = options_table(options); row->name; row++) {
        if (row->kind == OPTION_UNBUILT || !options_offers(options, row))
            continue;
        int column = printf("  --%s", row->name);
        if (row->kind == OPTION_OPTIONAL_NUMBER)
            column += printf("[=%s]", row->value);
        else if (row->value)
            column += printf("=%s", row->value);
        print_wrapped(row->help, column < HELP_COLUMN ? column : TERMINAL_COLUMNS, HELP_COLUMN);
    }
    fputs(statuses, stdout);
    return 0;
}

int command_version(const struct options *options UNUSED)
{
    puts("msprof " MSPROF_VERSION);
    return 0;
}
