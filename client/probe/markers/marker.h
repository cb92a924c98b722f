/* Placing markers, on the host and on streams, for both mstx and the aclprof calls. */
#pragma once

#include "common/ascend/mark_layout.h"
#include "common/marker_record.h"

/* The job's generation if it takes markers, else 0. Joins the job if that is still to do. */
uint32_t marker_generation(void);

struct marker {
    enum mark_event event;
    uint64_t domain;
    const char *message; /* NULL is empty */
    void *stream;        /* NULL for the host alone */
    bool is_stamp;
    uint32_t category;
    int32_t payload_type;
};

/* Never 0. */
uint64_t marker_new_id(void);

/* Once marker_generation has agreed. False if the stream refused; the host has it even so. */
bool marker_place(enum marker_edge edge, uint64_t id, const struct marker *marker);
