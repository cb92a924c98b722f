#include "client/cli/options.h"

#include "client/cli/command_table.h"
#include "client/cli/option_value.h"
#include "common/log.h"
#include "common/text.h"

/* The modes that are no subcommand. */
static const struct {
    enum mode mode;
    const char *name;
} option_modes[] = {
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
    return option_store(row, value, options, error);
}

/* 0 if there is none. */
static enum mode subcommand_named(const char *word)
{
    for (const struct command_row *row = command_table; row->help; row++) {
        if (row->name && text_equal(word, row->name))
            return row->mode;
    }
    return 0;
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
                             "Unrecognized option %s. Options begin with two dashes; run %s "
                             "--help for the list.",
                             *argv, options_command_name(options));
        } else if (options->op_modes) {
            break;
        } else if (options->mode) {
            *kept++ = *argv++;
        } else {
            options->mode = subcommand_named(*argv);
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
    bool offline_only = (row->modes & ~(unsigned)MODES_OFFLINE) == 0;
    bool selects = row->kind == OPTION_SWITCH || row->kind == OPTION_CHOICES;

    if (row->modes & mode)
        return true;
    if (!(mode & (MODES_COLLECTING | MODES_OFFLINE)) ||
        ((mode & MODES_OFFLINE) && offline_only && selects))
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
    if ((options->mode & MODES_OFFLINE) && !options->output)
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

static bool was_given(const char *name, const bool *given)
{
    const struct option_row *row = option_table;

    while (!text_equal(row->name, name))
        row++;
    return given[row - option_table];
}

/* Without tasks, counters are off unless asked for, and can only be sampled. */
static void adapt_to_system_mode(struct options *options, const bool *given)
{
    if (was_given("aic-mode", given) && options->sources.core_mode == OPTION_CORES_BY_TASK)
        log_warning("The argument --aic-mode=task-based is useless with system sampling, where "
                    "counters can only be sampled.");
    options->ai_core &= was_given("ai-core", given);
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
            return option_store(row, value, options, error);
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
    /* These modes only warn of --json, or pass it over, so it must change nothing in them. */
    options->json &=
        !(options->mode & (MODES_COLLECTING | MODES_OFFLINE | MODE_HELP | MODE_VERSION));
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
