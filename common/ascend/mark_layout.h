/* The vendor's record of an mstx marker or an msproftx stamp, as it is stored under host/data. */
#pragma once

#include "common/ascend/host_records.h"

#define MARK_STREAM "additional.msproftx"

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

/* What went to a stream. The vendor leaves the field unset, hence the unlikely numbers. */
enum mark_queued {
    MARK_QUEUED_UNKNOWN = 0,
    MARK_QUEUED_WHOLE = 0x6d737101,
    MARK_QUEUED_START = 0x6d737102,
};

struct PACKED mark_record {
    struct host_info head; /* the vendor fills neither its thread nor its time */
    uint16_t info;
    uint16_t segment; /* a long mstx message takes several records */
    uint32_t queued;  /* ours */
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
