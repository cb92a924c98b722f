/* The vendor's record of an mstx marker or an msproftx stamp, as it is stored under host/data. */
#pragma once

#include "common/ascend/host_records.h"

#define MARK_STREAM "additional.msproftx"

/* Ours: it follows the message of a range that is shown up to the end of collection. */
#define MARK_NO_END " (no end)"

enum {
    MARK_INFO_STAMP = 0,
    MARK_INFO_MSTX = 1,
    MARK_STAMP_TAG = 120,
    MARK_MESSAGE_SIZE = 156, /* with its NUL */
};

enum mark_event {
    MARK_EVENT_MARKER,
    MARK_EVENT_PUSH_POP,
    MARK_EVENT_START_END,
    MARK_EVENT_MARKER_EX,
    MARK_EVENT_COUNT
};

struct PACKED mark_record {
    struct host_info head; /* the vendor fills neither its thread nor its time */
    uint16_t info;
    uint16_t segment; /* a long mstx message takes several records */
    uint32_t reserved;
    uint16_t stamp_magic;
    uint16_t stamp_tag;
    uint32_t process;
    uint32_t thread;
    uint32_t category;
    uint32_t event;
    uint32_t payload_type;
    uint64_t payload;
    uint64_t start;
    uint64_t end;
    uint64_t id;
    uint64_t domain;
    int32_t message_type;
    char message[MARK_MESSAGE_SIZE];
};

_Static_assert(sizeof(struct mark_record) == HOST_ADDITIONAL_SIZE, "msproftx");
