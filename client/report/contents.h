/* A page's parts, each a capture or a kernel, and the block "contents" that lists them. */
#pragma once

#include "client/base/progress.h"
#include "client/export/verdict.h"
#include "client/report/page.h"
#include "client/report/report.h"

/*
 * What all captures together, and all kernels, may put into a page. They keep a page of a million
 * tasks, or of thousands of launches, under 50 MB and quick to open.
 */
enum {
    BUDGET_BARS = 600000,
    BUDGET_ROWS = 40000,
    /* Beyond either of these, a kernel is only listed. */
    BUDGET_KERNELS = 100,
    BUDGET_PAGE_BYTES = 32000000,
};

struct part {
    const char *kind; /* "capture", "board" or "simulator" */
    char *name;
    char *path;
    char *kernel;       /* its name, or NULL; the contents take it */
    double duration_ns; /* NAN if unknown */
    bool simulated;
    bool incomplete;
    bool only_listed; /* it has no block but its summary */
};

struct contents {
    struct page *page;
    const char *root;
    struct stage *stage;
    size_t expected; /* parts */
    size_t sharers;  /* of the budgets, among the kind that is being written */
    struct ARRAY_OF(struct part) parts;
    struct text_list failures;
    bool merged;
};

void contents_open(struct contents *contents, struct staged_file *file, const char *root,
                   size_t expected);

/* The number that the next part's blocks begin with, and its share of a budget. */
static inline unsigned contents_next(const struct contents *contents)
{
    return (unsigned)contents->parts.count;
}

static inline size_t contents_share(const struct contents *contents, size_t budget)
{
    return MAX_OF(budget / contents->sharers, 1);
}

void contents_start_progress(const struct contents *contents, struct progress *progress);
/* Ends a part whose blocks are written. Its name is `path` below the root, else the last of it. */
void contents_add(struct contents *contents, const char *path, struct part part);
/* A part that could not be read. */
void contents_add_failure(struct contents *contents, const struct error *error);

/* Closes the page. With no part, it fails, for the one failure's reason if there is just one. */
bool contents_close(struct contents *contents, struct report_outcome *outcome, struct error *error);

/* The member "window" of a part's summary, if --time-range was given: its ends in nanoseconds. */
void contents_put_window(struct json_writer *json, const struct export_request *request);
