/* The pipeline charts: a core's own, with a lane for each overlap, and the merged one. */
#pragma once

#include "client/op/simulator/trace_text.h"

#define TRACE_TAIL "]}"

enum {
    OWN_TRACE_SCHEMA = 1,
    MERGED_TRACE_SCHEMA = 2,
};

/* The whole document. The core has executed something. */
void own_trace_write(struct out_buffer *out, const struct trace_text *text, bool software_device);

/* The core's events. Those of the first core follow the document's head. */
void merged_trace_write_core(struct out_buffer *out, const struct trace_text *text,
                             struct core_id id, bool is_first);
