/*
 * A timeline in the Chrome trace format: the vendor's form, or another that a sink makes of it.
 * Times are epoch nanoseconds. An event outside the window is dropped, with its arguments. Failures
 * are kept by the stage, so writers check nothing. A timeline has one writer at a time.
 */
#pragma once

#include "client/export/memo.h"
#include "client/parse/intervals.h"
#include "common/json_writer.h"
#include "common/number_text.h"

#include <stdbool.h>

/* The values are the layers' places from the top. */
enum timeline_layer {
    LAYER_NOTICE = 1,
    LAYER_FRAMEWORK = 5,
    LAYER_MARKERS = 6,
    LAYER_CANN = 7,
    LAYER_CPU_USAGE = 9,
    LAYER_MEMORY_USAGE = 10,
    LAYER_NETWORK_USAGE = 11,
    LAYER_DISK_USAGE = 12,
    LAYER_OS_CALLS = 13,
    LAYER_HARDWARE = 14,
    LAYER_FREQUENCY = 15,
    LAYER_COMMUNICATION = 16,
    LAYER_NPU_MEMORY = 17,
    LAYER_DDR = 18,
    LAYER_HCCS = 20,
    LAYER_NIC = 21,
    LAYER_ROCE = 22,
    LAYER_PCIE = 23,
    LAYER_HBM = 24,
    LAYER_LLC = 27,
    LAYER_OVERLAP = 31,
    LAYER_CORE_UTILIZATION = 36,
    LAYER_VOLTAGE = 37,
    LAYER_STEP_OVERVIEW = 38, /* has no label */
};

enum flow_phase {
    FLOW_START = 's',
    FLOW_STEP = 't',
    FLOW_FINISH = 'f',
};

struct timeline_track {
    uint32_t pid;
    uint32_t tid;
};

/* In the order that events of equal time must have: a flow binds to the span before it. */
enum timeline_kind {
    TIMELINE_SPAN,
    TIMELINE_FLOW,
    TIMELINE_COUNTER,
};

struct timeline_event {
    enum timeline_kind kind;
    struct timeline_track track;
    int64_t start;
    int64_t end;
    enum flow_phase phase; /* this and the rest: of a flow */
    const char *category;
    uint64_t id;
};

/*
 * Makes another form of the timeline, and is the first member of its owner. An event's members
 * other than pid, tid, ts and dur go as text into `texts`, from `"name":` to the closing brace.
 */
struct timeline_sink {
    out_drain_fn *drain; /* of `texts`; its target is the sink */
    /* Returns whether it wants the event's text, which then runs up to the next call. */
    bool (*add)(struct timeline_sink *sink, const struct timeline_event *event,
                struct out_buffer *texts);
    void (*name_process)(struct timeline_sink *sink, uint32_t pid, unsigned layer, const char *name,
                         const char *label);
    void (*name_thread)(struct timeline_sink *sink, struct timeline_track track, const char *name);
    /* Finishes `texts`. */
    void (*close)(struct timeline_sink *sink, struct out_buffer *texts);
};

enum {
    TIMELINE_RECENT_TRACKS = 64,
    TRACK_TEXT_SIZE = 40,
};

/* A track that was used lately, which saves looking it up and formatting it again. */
struct recent_track {
    struct timeline_track track;
    bool named;
    uint8_t length; /* 0 while the place is unused */
    char text[TRACK_TEXT_SIZE];
};

/* The fields are for the inline functions below. */
struct timeline {
    struct out_buffer out;
    bool dropping;
    bool has_args;
    struct interval window;
    uint32_t process_id;
    uint64_t events;
    bool one_layer; /* the file repeats a layer alone */
    struct map named_processes;
    struct map named_threads;
    struct leading_digits epoch;
    struct recent_track recent[TIMELINE_RECENT_TRACKS];
    struct timeline_sink *sink; /* NULL for the vendor's form */
};

struct staged_file;

/* `process_id` is the application's. The timeline is freed by closing, which tells if it had
 * events. */
struct timeline *timeline_open(struct staged_file *file, uint32_t process_id,
                               struct interval window);
struct timeline *timeline_open_sink(struct timeline_sink *sink, uint32_t process_id,
                                    struct interval window);
bool timeline_close(struct timeline *timeline);

/* The pid of a layer of a device, or of the host if `device` is negative. The first name given
 * stays. */
uint32_t timeline_process(struct timeline *timeline, enum timeline_layer layer, int device,
                          const char *name);
void timeline_thread(struct timeline *timeline, uint32_t pid, uint32_t tid, const char *name);
/* Names it "<word> <tid>". */
void timeline_numbered_thread(struct timeline *timeline, uint32_t pid, uint32_t tid,
                              const char *word);

/*
 * A span or counter is followed by its arguments and then by timeline_end. `prefix`, `category`
 * (which may be NULL) and keys are short texts of the program that need no escaping.
 */
void timeline_span(struct timeline *timeline, struct timeline_track track, int64_t start,
                   int64_t end, const char *prefix, const char *name, size_t name_size,
                   const char *category);
void timeline_counter(struct timeline *timeline, uint32_t pid, const char *name, int64_t time);

/* One end of an arrow, at the start of a span. The id is appended to `name`. */
void timeline_flow(struct timeline *timeline, struct timeline_track track, enum flow_phase phase,
                   int64_t time, const char *category, const char *name, uint64_t id);
void timeline_named_flow(struct timeline *timeline, struct timeline_track track,
                         enum flow_phase phase, int64_t time, const char *category,
                         const char *name, const char *id);

static inline void timeline_end(struct timeline *timeline)
{
    if (!timeline->dropping)
        out_literal(&timeline->out, "}}");
}

/*
 * Repeats an event's first arguments as they were written under `key`; if it cannot, write them
 * and call timeline_keep_args.
 */
static inline bool timeline_recall_args(struct timeline *timeline, struct memo *memo, uint64_t key)
{
    timeline->has_args = timeline->dropping || memo_recall(memo, &timeline->out, key);
    return timeline->has_args;
}

static inline void timeline_keep_args(struct timeline *timeline, struct memo *memo)
{
    memo_keep(memo, &timeline->out);
}

#define TIMELINE_INLINE static inline __attribute__((always_inline))

/* Returns room for a number after the key. */
TIMELINE_INLINE char *timeline_key(struct timeline *timeline, const char *key)
{
    char *at = out_reserve(&timeline->out, strlen(key) + NUMBER_TEXT_MAX + sizeof(",\"\":\"\""));
    bool comma = timeline->has_args;

    timeline->has_args = true;
    *at = ',';
    return put_literal(put_literal(put_literal(at + comma, "\""), key), "\":");
}

TIMELINE_INLINE void timeline_arg_int(struct timeline *timeline, const char *key, int64_t value)
{
    if (!timeline->dropping)
        out_commit(&timeline->out, put_int(timeline_key(timeline, key), value));
}

TIMELINE_INLINE void timeline_arg_uint(struct timeline *timeline, const char *key, uint64_t value)
{
    if (!timeline->dropping)
        out_commit(&timeline->out, put_uint(timeline_key(timeline, key), value));
}

/* A number of microseconds. */
TIMELINE_INLINE void timeline_arg_micros(struct timeline *timeline, const char *key, int64_t ns)
{
    if (!timeline->dropping)
        out_commit(&timeline->out, put_short_thousandths(timeline_key(timeline, key), ns));
}

/* Epoch microseconds as a string, since a reader's double would round them. */
TIMELINE_INLINE void timeline_arg_instant(struct timeline *timeline, const char *key,
                                          int64_t epoch_ns)
{
    if (!timeline->dropping) {
        char *at = put_literal(timeline_key(timeline, key), "\"");

        out_commit(&timeline->out, put_literal(put_thousandths(at, epoch_ns), "\""));
    }
}

TIMELINE_INLINE void timeline_arg_real(struct timeline *timeline, const char *key, double value)
{
    if (!timeline->dropping) {
        out_commit(&timeline->out, timeline_key(timeline, key));
        json_write_real(&timeline->out, value);
    }
}

TIMELINE_INLINE void timeline_arg_text(struct timeline *timeline, const char *key, const char *text,
                                       size_t size)
{
    if (!timeline->dropping) {
        out_commit(&timeline->out, timeline_key(timeline, key));
        json_write_string(&timeline->out, text, size);
    }
}

TIMELINE_INLINE void timeline_arg_cstr(struct timeline *timeline, const char *key, const char *text)
{
    timeline_arg_text(timeline, key, text, strlen(text));
}

/* A whole counter with a single series. */
TIMELINE_INLINE void timeline_value(struct timeline *timeline, uint32_t pid, const char *name,
                                    int64_t time, const char *series, double value)
{
    timeline_counter(timeline, pid, name, time);
    timeline_arg_real(timeline, series, value);
    timeline_end(timeline);
}
