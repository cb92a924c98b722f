#include "client/report/report.h"

#include "client/report/capture.h"
#include "client/report/kernel.h"

bool report_of_input(const struct report_input *input, struct staged_file *file,
                     struct report_outcome *outcome, struct error *error)
{
    struct contents contents;

    contents_open(&contents, file, input->root, input->capture_count + input->kernels->count);
    captures_write(&contents, input);

    bool has_trace = kernels_write(&contents, input);

    return contents_close(&contents, outcome, error) &&
           (has_trace || input->capture_count || !input->request->by_time ||
            error_set(
                error, ERROR_INVALID,
                "The argument --time-range applies to a pipeline, and %s has none. Remove it.",
                input->root));
}
