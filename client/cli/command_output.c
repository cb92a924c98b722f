#include "client/cli/command_output.h"

#include "common/log.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

void command_print(struct document *document)
{
    char *text = document_end(document);

    fputs(text, stdout);
    free(text);
}

int command_fail(const struct options *options, const struct error *error)
{
    struct document document;

    if (options->json) {
        json_put_string(document_begin(&document, true), "error", error->text);
        command_print(&document);
    } else {
        log_error("%s", error->text);
    }
    return error_exit_status(error->code);
}

int command_check_output(int status)
{
    bool flushed = fflush(stdout) == 0;

    if (flushed && !ferror(stdout))
        return status;
    log_redirect(STDERR_FILENO, "");
    log_error("Cannot write to standard output: %s.",
              flushed ? "an earlier write failed" : strerror(errno));
    return EXIT_OTHER;
}
