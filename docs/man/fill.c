/*
 * Copies a template from standard input, and replaces each line such as "@OPTIONS op" with text
 * from the tables that also drive parsing and --help. It runs on the machine that builds.
 */
#include "client/cli/command_table.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const struct command {
    const char *name;
    const struct command_row *forms;
    const struct option_row *options;
    unsigned modes;
} commands[] = {
    {"msprof", command_table, option_table, ~0U},
    {"op", op_command_table, op_option_table, MODES_OP},
    {"simulator", op_simulator_command_table, op_option_table, MODES_OP_SIMULATOR},
};

static bool offers(const struct command *command, const struct option_row *row)
{
    return (row->modes & command->modes) && row->kind != OPTION_UNBUILT;
}

static void print_roff(const char *text)
{
    fputs("\\&", stdout);
    for (; *text; text++) {
        if (*text == '-')
            fputs("\\-", stdout);
        else if (*text == '\\')
            fputs("\\e", stdout);
        else if (*text == '|')
            fputs("|\\:", stdout); /* a long list of choices may break here */
        else
            putchar(*text);
    }
}

static void print_forms(const struct command *command)
{
    for (const struct command_row *row = command->forms; row->help; row++) {
        printf(".TP\n\\fBmsprof%s%s\\fR ", row->name ? " " : "", row->name ? row->name : "");
        print_roff(row->arguments);
        putchar('\n');
        print_roff(row->help);
        putchar('\n');
    }
}

/* Most options belong to a run. The others say which subcommands take them. */
static void print_subcommands(const struct command *command, const struct option_row *row)
{
    bool any = false;
    unsigned others = row->modes & command->modes;

    for (const struct command_row *form = command->forms; form->help; form++)
        others &= form->name ? ~(unsigned)form->mode : ~0U;
    for (const struct command_row *form = command->forms; form->help; form++) {
        if (form->name && (form->mode & row->modes)) {
            printf("%s\\fB%s\\fR", any ? ", " : others ? "Also for " : "Only for ", form->name);
            any = true;
        }
    }
    if (any)
        puts(".");
}

static void print_options(const struct command *command)
{
    for (const struct option_row *row = command->options; row->name; row++) {
        bool optional = row->kind == OPTION_OPTIONAL_NUMBER;

        if (!offers(command, row))
            continue;
        fputs(".TP\n\\fB\\-\\-", stdout);
        print_roff(row->name);
        if (row->value) {
            fputs(optional ? "\\fR[=\\fI" : "\\fR=\\fI", stdout);
            print_roff(row->value);
        }
        puts(optional ? "\\fR]" : "\\fR");
        print_roff(row->help);
        putchar('\n');
        if (row->maximum && row->maximum < INT32_MAX)
            printf("From %" PRIu64 " to %" PRIu64 ".\n", row->minimum, row->maximum);
        print_subcommands(command, row);
    }
}

static void print_unbuilt(const struct command *command)
{
    for (const struct option_row *row = command->options; row->name; row++) {
        if (row->kind != OPTION_UNBUILT)
            continue;
        fputs("\\fB\\-\\-", stdout);
        print_roff(row->name);
        puts("\\fR");
    }
}

/* What completion offers as the value: words, a comma list of words, a path, or nothing. */
static void print_value_kind(const struct option_row *row)
{
    const char *value = row->value ? row->value : "";

    if (row->suggestions)
        printf("one %s", row->suggestions);
    else if (row->kind == OPTION_SWITCH || row->kind == OPTION_CHOICE)
        printf("one %s", value);
    else if (row->kind == OPTION_CHOICES)
        printf("list %s", value);
    else if (strcmp(value, "DIR") == 0)
        fputs("directory", stdout);
    else if (strcmp(value, "FILE") == 0 || strcmp(value, "PATH") == 0)
        fputs("file", stdout);
    else
        fputs(!row->value || row->kind == OPTION_OPTIONAL_NUMBER ? "flag" : "text", stdout);
}

static void print_completion_rows(const struct command *command, const char *name, unsigned modes)
{
    for (const struct option_row *row = command->options; row->name; row++) {
        if (offers(command, row) && (row->modes & (modes | MODE_HELP))) {
            printf("%s --%s ", name, row->name);
            print_value_kind(row);
            putchar('\n');
        }
    }
}

static void print_completions(const struct command *command)
{
    unsigned unnamed = command->modes;

    for (const struct command_row *form = command->forms; form->help; form++) {
        if (form->name) {
            print_completion_rows(command, form->name, form->mode);
            unnamed &= ~(unsigned)form->mode;
        }
    }
    print_completion_rows(command, command->name, unnamed);
}

static const struct {
    const char *name;
    void (*print)(const struct command *command);
} directives[] = {
    {"FORMS", print_forms},
    {"OPTIONS", print_options},
    {"UNBUILT", print_unbuilt},
    {"COMPLETIONS", print_completions},
};

static bool fill(const char *line)
{
    char known[64];

    for (size_t i = 0; i < COUNT_OF(directives); i++) {
        for (size_t k = 0; k < COUNT_OF(commands); k++) {
            snprintf(known, sizeof(known), "@%s %s\n", directives[i].name, commands[k].name);
            if (strcmp(line, known) == 0) {
                directives[i].print(&commands[k]);
                return true;
            }
        }
    }
    fprintf(stderr, "No such directive: %s", line);
    return false;
}

int main(void)
{
    char *line = NULL;
    size_t room = 0;
    bool good = true;

    while (good && getline(&line, &room, stdin) > 0)
        good = line[0] == '@' ? fill(line) : fputs(line, stdout) >= 0;
    free(line);
    return good && fflush(stdout) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
