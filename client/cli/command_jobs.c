#include "client/cli/commands.h"
#include "client/cli/inquiry.h"
#include "proto/connection.h"

enum {
    DEFAULT_LIMIT = 20
};

int command_jobs(const struct options *options)
{
    Profd__ListJobs request = PROFD__LIST_JOBS__INIT;
    struct document document;
    struct error error;

    if (!inquiry_check_no_words(options, &error))
        return command_fail(options, &error);
    request.limit = options->limit.given ? (uint32_t)options->limit.value : DEFAULT_LIMIT;
    Profd__Reply *reply = inquiry_ask(options, PROTOCOL_REQUEST(LIST_JOBS, list_jobs, &request),
                                      PROFD__REPLY__BODY_JOB_LIST, &error);
    if (!reply)
        return command_fail(options, &error);

    const Profd__JobList *list = reply->job_list;
    if (options->json) {
        inquiry_put_jobs(document_begin(&document, true), list->jobs, list->n_jobs);
        command_print(&document);
    } else {
        inquiry_print_jobs(list->jobs, list->n_jobs);
    }
    connection_free_reply(reply);
    return 0;
}
