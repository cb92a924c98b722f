#include "client/cli/commands.h"
#include "common/log.h"
#include "common/path.h"
#include "common/text.h"
#include "proto/protocol.h"

#include <unistd.h>

static const struct {
    enum mode mode;
    int (*run)(const struct options *options);
} commands[] = {
    {MODE_RUN, command_run},
    {MODE_SYSTEM, command_run},
    {MODE_PARSE, command_parse},
    {MODE_QUERY, command_query},
    {MODE_EXPORT, command_export},
    {MODE_ANALYZE, command_analyze},
    {MODE_STATS, command_stats},
    {MODE_ADVISE, command_advise},
    {MODE_DIFF, command_diff},
    {MODE_REPORT, command_report},
    {MODE_STATUS, command_status},
    {MODE_JOBS, command_jobs},
    {MODE_CANCEL, command_cancel},
    {MODE_DOCTOR, command_doctor},
    {MODE_HELP, command_help},
    {MODE_VERSION, command_version},
    {MODE_OP, command_op},
    {MODE_OP_EXPORT, command_op_export},
    {MODE_OP_SIMULATOR, command_op_simulator},
    {MODE_OP_SIMULATOR_EXPORT, command_op_simulator_export},
};

/* These do nothing but print, so they fail if that is lost. */
enum {
    MODES_PRINTING = MODE_QUERY | MODE_STATS | MODE_ADVISE | MODE_DIFF | MODE_STATUS | MODE_JOBS |
                     MODE_DOCTOR | MODE_HELP | MODE_VERSION
};

static int run_command(const struct options *options)
{
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        if (commands[i].mode == options->mode)
            return commands[i].run(options);
    }
    return EXIT_OTHER;
}

int main(int argc, char **argv)
{
    struct options options;
    struct error error;
    bool is_alias = argc > 0 && text_equal(path_last_name(argv[0]), "msopprof");

    if (argc < 2) {
        command_help(&(struct options){.op_modes = is_alias ? MODES_OP : 0});
        return EXIT_OTHER;
    }
    if (text_equal(argv[1], PROTOCOL_SERVE_ARGUMENT))
        return command_serve();
    if (!(is_alias ? options_parse_op : options_parse)(argv + 1, &options, &error)) {
        log_error("%s", error.text);
        return error_exit_status(error.code);
    }
    /* A warning must not end up inside the document. */
    if (options.json)
        log_redirect(STDERR_FILENO, "");

    int status = run_command(&options);

    return options.mode & MODES_PRINTING ? command_check_output(status) : status;
}
