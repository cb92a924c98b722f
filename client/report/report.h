/* One HTML file that shows captures or measured kernels, and needs no server or network. */
#pragma once

#include "client/base/stage.h"
#include "client/export/request.h"
#include "client/report/kernel_places.h"

struct report_outcome {
    bool incomplete; /* of any capture or kernel */
    size_t failed;   /* captures or kernels that could not be read; the page names them */
};

/* For --formats=html. */
void report_of_export(const struct export *export, struct staged_file *file);

/* What a page is to show. It all lies under `root`. */
struct report_input {
    const char *root;
    char *const *captures;
    size_t capture_count;
    const struct kernel_places *kernels;
    const struct export_request *request;
};

/*
 * What is wrong with one capture or kernel is logged; this fails only if none can be read. Of a
 * kernel, a time range cuts only the pipelines, and it is refused if there is nothing to cut.
 */
bool report_of_input(const struct report_input *input, struct staged_file *file,
                     struct report_outcome *outcome, struct error *error);
