#include "client/cli/commands.h"
#include "client/cli/inquiry.h"
#include "common/log.h"
#include "common/text.h"
#include "proto/connection.h"

#include <inttypes.h>

int command_cancel(const struct options *options)
{
    static const struct error usage = {
        ERROR_INVALID, "msprof cancel takes one job id. msprof status lists the jobs."};
    Profd__Cancel request = PROFD__CANCEL__INIT;
    struct document document;
    struct error error;

    if (!options->words[0] || options->words[1] || !text_to_u64(options->words[0], &request.job))
        return command_fail(options, &usage);
    Profd__Reply *reply = inquiry_ask(options, PROTOCOL_REQUEST(CANCEL, cancel, &request),
                                      PROFD__REPLY__BODY_DONE, &error);
    if (!reply)
        return command_fail(options, &error);
    connection_free_reply(reply);
    if (options->json) {
        json_put_int(document_begin(&document, true), "cancelled", (int64_t)request.job);
        command_print(&document);
    } else {
        log_info("Job %" PRIu64 " is cancelled. What it has collected is exported; its application "
                 "runs on.",
                 request.job);
    }
    return 0;
}
