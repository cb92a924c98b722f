#include "client/cli/options.h"

#include "client/cli/command_table.h"
#include "client/cli/option_table.h"
#include "common/ascend/driver_abi.h"
#include "common/log.h"
#include "common/text.h"

#include <inttypes.h>
#include <stdio.h>
#include <strings.h>

enum {
    OFFLINE_MODES = MODE_PARSE | MODE_QUERY | MODE_EXPORT | MODE_ANALYZE
};

struct mode_name {
    enum mode mode;
    const char *name;
};

static const struct mode_name option_modes[] = {
    {MODE_RUN, "an application"}, {MODE_SYSTEM, "system sampling"},
    {MODE_PARSE, "--parse"},      {MODE_QUERY, "--query"},
    {MODE_EXPORT, "--export"},    {MODE_ANALYZE, "--analyze"},
    {MODE_OP_EXPORT, "--export"}, {MODE_OP_SIMULATOR_EXPORT, "--export"},
};

const struct option_row *options_table(const struct options *options)
{
    return options->op_modes ? op_option_table : option_table;
}

const char *options_command_name(const struct options *options)
{
    if (!options->op_modes)
        return "msprof";
    return options->op_modes == MODES_OP ? "msprof op" : "msprof op simulator";
}

bool options_offers(const struct options *options, const struct option_row *row)
{
    return !options->op_modes || (row->modes & options->op_modes);
}

/* The whole name, or a prefix of only one. */
static const struct option_row *find_row(const struct options *options, const char *name,
                                         size_t length, struct error *error)
{
    const struct option_row *first = NULL;
    const struct option_row *second = NULL;

    for (const struct option_row *row = options_table(options); row->name && length > 0; row++) {
        if (!options_offers(options, row) || strncmp(row->name, name, length) != 0)
            continue;
        if (row->name[length] == '\0')
            return row;
        *(first ? &second : &first) = row;
    }
    if (second)
        error_format(error, ERROR_INVALID, "Argument --%.*s could be --%s or --%s. Spell it out.",
                     (int)length, name, first->name, second->name);
    else if (!first)
        error_format(error, ERROR_INVALID,
                     "Unrecognized option --%.*s. Run %s --help for the list.", (int)length, name,
                     options_command_name(options));
    return second ? NULL : first;
}

static int choice_index(const struct option_row *row, const char *value, size_t length)
{
    const char *choices = row->value;

    for (int index = 0;; index++) {
        size_t choice_length = strcspn(choices, "|");

        if (choice_length == length &&
            (row->any_case ? strncasecmp : strncmp)(choices, value, length) == 0)
            return index;
        if (choices[choice_length] == '\0')
            return -1;
        choices += choice_length + 1;
    }
}

static bool refuse_choice(const struct option_row *row, const char *value, struct error *error)
{
    char list[512];
    size_t used = 0;

    for (const char *at = row->value; *at && used < sizeof(list);) {
        size_t length = strcspn(at, "|");
        const char *joint = at == row->value ? "" : at[length] ? ", " : " or ";

        used +=
            (size_t)snprintf(list + used, sizeof(list) - used, "%s'%.*s'", joint, (int)length, at);
        at += length + (at[length] != '\0');
    }
    return error_set(error, ERROR_INVALID, "Argument --%s: invalid value: %s. Please input %s.",
                     row->name, value, list);
}

static bool parse_choices(const struct option_row *row, const char *value, unsigned *bits)
{
    for (*bits = 0;; value++) {
        value += strspn(value, " ");
        size_t length = strcspn(value, ", ");
        int index = choice_index(row, value, length);

        if (index < 0)
            return false;
        *bits |= 1U << index;
        value += length + strspn(value + length, " ");
        if (*value != ',')
            return *value == '\0';
    }
}

bool options_parse_devices(const char *text, uint64_t *devices)
{
    for (*devices = 0;; text++) {
        unsigned id = 0;

        text += strspn(text, " ");
        if (*text < '0' || *text > '9')
            return false;
        for (; *text >= '0' && *text <= '9'; text++) {
            id = id * 10 + (unsigned)(*text - '0');
            if (id >= DRIVER_MAX_DEVICES)
                return false;
        }
        *devices |= UINT64_C(1) << id;
        text += strspn(text, " ");
        if (*text != ',')
            return *text == '\0';
    }
}

static bool store_number(const struct option_row *row, const char *value,
                         struct option_number *number, struct error *error)
{
    *number = (struct option_number){.given = true};
    if (!value || (text_to_u64(value, &number->value) && number->value >= row->minimum &&
                   number->value <= row->maximum))
        return true;
    return error_set(error, ERROR_INVALID,
                     "Argument --%s: invalid int value: %s. Please input an integer value in "
                     "%" PRIu64 "-%" PRIu64 ".",
                     row->name, value, row->minimum, row->maximum);
}

static bool store(const struct option_row *row, const char *value, struct options *options,
                  struct error *error)
{
    void *field = (char *)options + row->field;

    if (row->kind == OPTION_UNBUILT)
        return (row->value && value && text_equal(value, row->value)) ||
               error_set(error, ERROR_INVALID,
                         "Argument --%s: this msprof does not collect %s. Remove it.", row->name,
                         row->help);
    if (row->kind == OPTION_FLAG) {
        *(bool *)field = true;
        return !value || error_set(error, ERROR_INVALID,
                                   "Argument --%s takes no value. Write it alone.", row->name);
    }
    if (value ? *value == '\0' : row->kind != OPTION_OPTIONAL_NUMBER)
        return error_set(error, ERROR_INVALID, "Argument --%s: expected one argument: --%s=%s.",
                         row->name, row->name, row->value);
    if (row->kind == OPTION_NUMBER || row->kind == OPTION_OPTIONAL_NUMBER)
        return store_number(row, value, field, error);
    if (row->kind == OPTION_TEXT) {
        *(const char **)field = value;
        return true;
    }
    if (row->kind == OPTION_DEVICES)
        return options_parse_devices(value, field) ||
               error_set(error, ERROR_INVALID,
                         "Argument --%s: invalid value: %s. Please input device ids in 0-63, "
                         "joined by commas.",
                         row->name, value);
    if (row->kind == OPTION_CHOICES)
        return parse_choices(row, value, field) || refuse_choice(row, value, error);

    int index = choice_index(row, value, strlen(value));
    if (index < 0)
        return refuse_choice(row, value, error);
    if (row->kind == OPTION_SWITCH)
        *(bool *)field = text_equal(value, "on");
    else
        *(unsigned *)field = (unsigned)index;
    return true;
}

/* Consumes the option at *argv, and its value if that is the next word. */
static bool take_option(char ***argv, struct options *options, bool *given, struct error *error)
{
    const char *name = *(*argv)++ + strlen("--");
    size_t length = strcspn(name, "=");
    const char *value = name[length] ? name + length + 1 : NULL;
    const struct option_row *row = find_row(options, name, length, error);

    if (!row)
        return false;
    if (!value && row->kind != OPTION_FLAG && row->kind != OPTION_OPTIONAL_NUMBER && **argv &&
        !text_starts_with(**argv, "--"))
        value = *(*argv)++;
    given[row - options_table(options)] = true;
    return store(row, value, options, error);
}

/* Reads up to the application, or to the end once a subcommand is seen. */
static bool take_words(char **argv, struct options *options, bool *given, struct error *error)
{
    char **kept = argv;

    options->words = argv;
    while (*argv) {
        if (text_equal(*argv, "--")) {
            argv++;
            break;
        }
        if (text_equal(*argv, "-h")) {
            options->help = true;
            argv++;
        } else if (text_starts_with(*argv, "--")) {
            if (!take_option(&argv, options, given, error))
                return false;
        } else if (**argv == '-') {
            return error_set(error, ERROR_INVALID,
                             "Unrecognized option %s. Options begin with two dashes; run msprof "
                             "--help for the list.",
                             *argv);
        } else if (options->op_modes) {
            break;
        } else if (options->mode) {
            *kept++ = *argv++;
        } else {
            for (const struct command_row *row = command_table; row->help; row++) {
                if (row->name && text_equal(*argv, row->name))
                    options->mode = row->mode;
            }
            if (!options->mode)
                break;
            argv++;
        }
    }
    while (*argv)
        *kept++ = *argv++;
    *kept = NULL;
    return true;
}

static enum mode choose_mode(const struct options *options)
{
    if (options->help || options->version)
        return options->help ? MODE_HELP : MODE_VERSION;
    if (options->op_modes)
        return options->op_modes &
               (options->op.export_directory ? MODE_OP_EXPORT | MODE_OP_SIMULATOR_EXPORT
                                             : MODE_OP | MODE_OP_SIMULATOR);
    if (options->mode)
        return options->mode;
    if (options->application || options->words[0] || options->dynamic || options->pids)
        return MODE_RUN;
    if (options->sys_devices || options->host.sources || options->host.usage)
        return MODE_SYSTEM;
    if (options->parse || options->query)
        return options->parse ? MODE_PARSE : MODE_QUERY;
    if (options->export || options->analyze)
        return options->export ? MODE_EXPORT : MODE_ANALYZE;
    return 0;
}

static const char *mode_name(enum mode mode)
{
    for (size_t i = 0; i < COUNT_OF(option_modes); i++) {
        if (option_modes[i].mode == mode)
            return option_modes[i].name;
    }
    for (const struct command_row *row = command_table; row->help; row++) {
        if (row->name && row->mode == mode)
            return row->name;
    }
    return "this command";
}

/*
 * As in the vendor's tool, an option of another mode draws a warning, because scripts pass them;
 * only offline modes exclude each other. Subcommands are ours and are strict.
 */
static bool check_row(const struct option_row *row, enum mode mode, struct error *error)
{
    bool offline_only = (row->modes & ~(unsigned)OFFLINE_MODES) == 0;
    bool selects = row->kind == OPTION_SWITCH || row->kind == OPTION_CHOICES;

    if (row->modes & mode)
        return true;
    if (!(mode & (MODE_RUN | MODE_SYSTEM | OFFLINE_MODES)) ||
        ((mode & OFFLINE_MODES) && offline_only && selects))
        return error_set(error, ERROR_INVALID, "The argument --%s is forbidden with %s. Remove it.",
                         row->name, mode_name(mode));
    log_warning("The argument --%s is useless with %s.", row->name, mode_name(mode));
    return true;
}

static bool check_combination(const struct options *options, const bool *given, struct error *error)
{
    for (const struct option_row *row = options_table(options); row->name; row++) {
        if (given[row - options_table(options)] && !check_row(row, options->mode, error))
            return false;
    }
    if ((options->mode & OFFLINE_MODES) && !options->output)
        return error_set(error, ERROR_INVALID,
                         "The argument --output is necessary with %s. Name a PROF directory or "
                         "its parent.",
                         mode_name(options->mode));
    if (options->mode == MODE_EXPORT && options->model_id.given != options->iteration_id.given)
        return error_set(error, ERROR_INVALID,
                         "The arguments --model-id and --iteration-id go together. Give both; "
                         "--query=on lists their values.");
    return true;
}

/* Without tasks, counters are off unless asked for, and can only be sampled. */
static void adapt_to_system_mode(struct options *options, const bool *given)
{
    const struct option_row *row =
        find_row(options, "ai-core", strlen("ai-core"), &(struct error){0});

    options->ai_core &= row && given[row - option_table];
    if (options->ai_core)
        options->sources.core_mode = OPTION_CORES_SAMPLED;
}

void options_init(struct options *options)
{
    static char *no_words[1];

    *options = (struct options){.words = no_words, .ai_core = true, .sources.acl_api = true};
}

bool options_set(struct options *options, const char *name, const char *value, struct error *error)
{
    for (const struct option_row *row = option_table; row->name; row++) {
        if (text_equal(row->name, name) && (row->modes & options->mode))
            return store(row, value, options, error);
    }
    return error_set(error, ERROR_INVALID,
                     "Argument --%s: this msprof does not offer it for an application. Remove it.",
                     name);
}

/* Takes `command` out of argv if only whole options, which take no further word, precede it. */
static bool take_command(char **argv, const char *command)
{
    while (*argv && text_starts_with(*argv, "--") &&
           (strchr(*argv, '=') || text_equal(*argv, "--sim") || text_equal(*argv, "--wait") ||
            text_equal(*argv, "--help")))
        argv++;
    if (!*argv || !text_equal(*argv, command))
        return false;
    for (; *argv; argv++)
        argv[0] = argv[1];
    return true;
}

static bool parse(char **argv, struct options *options, struct error *error)
{
    bool given[OPTION_MAX_ROWS] = {false};

    if (!take_words(argv, options, given, error))
        return false;
    options->mode = choose_mode(options);
    if (options->mode == MODE_SYSTEM)
        adapt_to_system_mode(options, given);
    if (!options->mode)
        return error_set(error, ERROR_INVALID,
                         "No application to profile. Name one after the options, or give "
                         "--export=on; see msprof --help.");
    return (options->mode & (MODE_HELP | MODE_VERSION)) || check_combination(options, given, error);
}

bool options_parse_op(char **argv, struct options *options, struct error *error)
{
    options_init(options);
    options->op_modes = take_command(argv, "simulator") ? MODES_OP_SIMULATOR : MODES_OP;
    return parse(argv, options, error) &&
           (!(options->mode & options->op_modes) || op_options_finish(options, error));
}

bool options_parse(char **argv, struct options *options, struct error *error)
{
    if (take_command(argv, "op"))
        return options_parse_op(argv, options, error);
    options_init(options);
    return parse(argv, options, error);
}
