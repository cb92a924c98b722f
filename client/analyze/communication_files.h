/* The files of --analyze: communication.json, communication_matrix.json and their database. */
#pragma once

#include "client/base/stage.h"
#include "client/parse/capture.h"

struct analysis_request {
    bool times;  /* with the use of each link */
    bool matrix; /* by pair of ranks */
    bool json;   /* beside the database */
    bool simulated;
};

/*
 * Stages the files for each device that has something to analyse; those of further devices end in
 * _device_<n>. Returns the number of collectives in them.
 */
size_t communication_write_files(const struct capture *capture,
                                 const struct analysis_request *request, struct stage *stage);
