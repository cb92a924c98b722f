/* Every command that collects: with an application, attached to one, or sampling without one. */
#include "client/cli/commands.h"
#include "client/cli/run.h"
#include "common/log.h"

static int explain_no_data(const struct run *run)
{
    if (run->interruption && !run->launched && run->windows == 0)
        return EXIT_SIGNAL_BASE + run->interruption;
    if (run->windows == 0) {
        log_warning("Nothing was collected: %s.", run->options->dynamic
                                                      ? "there was no start"
                                                      : "the application ended before --delay did");
        return run->options->strict ? EXIT_INCOMPLETE : 0;
    }
    log_error(
        "Failed to find profiling data: the profiler worked, but %sthe application used no NPU "
        "and ran no PyTorch operator. %s A static or setuid program, or one whose environment is "
        "cleared, cannot be seen.",
        run->application.pid || run->options->dynamic ? "during the job " : "",
        run->request.settings.markers ? "It placed no marker in a chosen domain."
                                      : "Markers need --msproftx=on.");
    return EXIT_OTHER;
}

static int export_captures(const struct run *run)
{
    int status = 0;

    if (run->captures.count > 0)
        status =
            command_export_collected(run->options, run->captures.items, run->captures.count, true);
    else if (!run->failure)
        status = explain_no_data(run);
    return run->failure ? error_exit_status(run->failure) : status;
}

/* What is collected is exported at once, and the application runs on to its own end. */
static int finish(struct run *run)
{
    bool runs_on = run->application.pid != 0;

    if (!runs_on) {
        signals_give_back(&run->signals);
        application_report_ending(&run->application);
    }
    int status = export_captures(run);
    if (runs_on) {
        if (run->window)
            collection_free(run->window);
        run->window = NULL;
        log_info("The application runs on, unprofiled; msprof ends when it does.");
        run_await_application(run);
        application_report_ending(&run->application);
    }
    return run->application.ending.status ? run->application.ending.status : status;
}

int command_run(const struct options *options)
{
    struct run run;
    struct error error;
    int status;

    if (run_prepare(&run, options, &error)) {
        run_collect(&run);
        status = finish(&run);
    } else {
        status = command_fail(options, &error);
    }
    run_free(&run);
    return status;
}
