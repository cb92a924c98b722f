/* What the user wants exported, and the readers of the options that need parsing. */
#pragma once

#include "client/parse/intervals.h"
#include "common/error.h"

struct export;
struct staged_file;

struct export_request {
    unsigned kinds; /* a bit for each enum output_kind */
    bool json_summaries;
    bool verbatim_names;
    uint64_t hidden_layers; /* a bit for each key of a --reports file */
    /* For OUTPUT_REPORT, whose writer builds on the export and the analyses. */
    void (*write_report)(const struct export *export, struct staged_file *file);
    /* If not NULL, called once the outputs are written, while the capture is still parsed. */
    void (*inspect)(void *context, const struct export *export);
    void *context;

    bool by_time;
    struct interval range; /* nanoseconds since the start of the capture */
    bool by_iteration;
    uint32_t model_id;
    uint32_t iteration_id;
};

/* "A:B": seconds, or numbers with a unit (s, ms, us, ns). Either may be left out. */
bool request_set_time_range(struct export_request *request, const char *text, struct error *error);

/* Reads {"json_process": {"<key>": true}} and hides every layer that is not set to true. */
bool request_set_reports(struct export_request *request, const char *path, struct error *error);

/* A layer without a key, or with one that the vendor's file does not have, is always shown. */
bool request_shows_layer(const struct export_request *request, const char *key);

/* A name for the part that is asked for, usable as a file name; "" for all. The caller frees it. */
char *request_part_name(const struct export_request *request);
