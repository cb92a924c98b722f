#include "client/cli/captures.h"
#include "client/cli/commands.h"
#include "client/report/report.h"
#include "common/io.h"
#include "common/log.h"
#include "common/path.h"
#include "common/text.h"
#include "common/xalloc.h"

#include <errno.h>
#include <libgen.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#define PAGE_SUFFIX ".html"

struct report_job {
    struct export_request request;
    char *root;
    struct text_list captures;
    struct kernel_places kernels;
    char *directory; /* of the page */
    char *name;
};

static bool find_input(struct report_job *job, const struct options *options, struct error *error)
{
    if (!options->words[0] || options->words[1])
        return error_set(error, ERROR_INVALID,
                         "msprof report takes one directory: a PROF or OPPROF directory, or a "
                         "parent of several.");
    job->root = realpath(options->words[0], NULL);

    bool has_captures = captures_find(options->words[0], "DIR", &job->captures, error);

    if (!has_captures && error->code != ERROR_NOT_FOUND)
        return false;
    job->kernels = kernel_places_find(job->root);
    return has_captures || job->kernels.count ||
           error_set(error, ERROR_NOT_FOUND,
                     "Failed to find profiling data in %s. Name a PROF or OPPROF directory, or a "
                     "parent of several.",
                     options->words[0]);
}

/* A part gets a name of its own, so that it never replaces the report of the whole. */
static bool place_page(struct report_job *job, const char *output, struct error *error)
{
    char path[PATH_MAX];

    if (!path_absolute(output ? output : job->root, path, error))
        return false;
    if (output && text_ends_with(path, PAGE_SUFFIX)) {
        job->name = xstrdup(path_last_name(path));
        job->directory = xstrdup(dirname(path));
    } else {
        char *part = request_part_name(&job->request);

        job->name = xasprintf("report%s%s" PAGE_SUFFIX, *part ? "_" : "", part);
        job->directory = xstrdup(path);
        free(part);
    }
    if (path_make_directories(job->directory, IO_DIRECTORY_MODE) &&
        access(job->directory, W_OK | X_OK) == 0)
        return true;
    return error_set(error, ERROR_SYSTEM,
                     "Cannot write the report into %s: %s. Name another place with --output.",
                     job->directory, strerror(errno));
}

static bool write_page(const struct report_job *job, struct report_outcome *outcome,
                       struct error *error)
{
    struct stage stage;

    stage_init(&stage, job->directory);

    struct staged_file *file = stage_create(&stage, OUTPUT_UNDATED, job->name, "");
    struct report_input input = {job->root, job->captures.items, job->captures.count, &job->kernels,
                                 &job->request};
    bool written = report_of_input(&input, file, outcome, error);

    if (written)
        staged_file_publish(file, job->directory);
    written = stage_check(&stage, error) && written;
    stage_free(&stage);
    return written;
}

int command_report(const struct options *options)
{
    struct report_job job = {0};
    struct report_outcome outcome;
    struct error error;
    int status;

    /* A file size limit then fails the write, which is reported, instead of ending the process. */
    signal(SIGXFSZ, SIG_IGN);
    if ((!options->time_range ||
         request_set_time_range(&job.request, options->time_range, &error)) &&
        find_input(&job, options, &error) && place_page(&job, options->output, &error) &&
        write_page(&job, &outcome, &error)) {
        log_info("The report is in %s/%s", job.directory, job.name);
        status = outcome.failed                          ? EXIT_OTHER
                 : options->strict && outcome.incomplete ? EXIT_INCOMPLETE
                                                         : 0;
    } else {
        status = captures_fail(&error);
    }
    text_list_free(&job.captures);
    kernel_places_free(&job.kernels);
    free(job.root);
    free(job.directory);
    free(job.name);
    return status;
}
