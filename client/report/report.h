/* One HTML file that shows captures or measured kernels, and needs no server or network. */
#pragma once

#include "client/base/stage.h"
#include "client/export/request.h"
#include "client/report/kernel_places.h"

struct report_outcome {
    bool incomplete; /* some of the data is */
    size_t failed;   /* captures or kernels that could not be read; the page names them */
};

/* For --formats=html. */
void report_of_export(const struct export *export, struct staged_file *file);

/*
 * The captures at `paths`, which lie under `root`, each cut as the request says. What is wrong with
 * one is logged. Fails only if none can be read.
 */
bool report_of_captures(const char *root, char *const *paths, size_t count,
                        const struct export_request *request, struct staged_file *file,
                        struct report_outcome *outcome, struct error *error);

/* The same for kernels. A time range cuts only their pipelines, and is refused if none has one. */
bool report_of_kernels(const char *root, const struct kernel_places *places,
                       const struct export_request *request, struct staged_file *file,
                       struct report_outcome *outcome, struct error *error);
