/*
 * How sources inside the application hand records to the job. Every function may be called from any
 * thread, but not from a signal handler. The process joins its job when it first records.
 */
#pragma once

#include "common/macros.h"
#include "common/record.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Joins the job and gives the thread its ring, if that is still to do. False without a job. */
bool recorder_ready(void);

/*
 * Room for one record of up to `size` bytes, 8-byte aligned, in the calling thread's ring; at most
 * RECORD_MAX_PAYLOAD. NULL if there is no job, or if the record is dropped, which is counted.
 * Otherwise the thread must call recorder_commit before it calls anything else in this header.
 */
void *recorder_reserve(enum record_kind kind, size_t size);

/* Publishes the first `size` bytes of the reserved record. */
void recorder_commit(size_t size);

/* Reserves, copies and commits. False where recorder_reserve gives NULL. */
bool recorder_put(struct record_header header, const void *payload);

static inline bool recorder_append(enum record_kind kind, uint8_t flags, const void *payload,
                                   size_t size)
{
    return recorder_put(
        (struct record_header){.size = (uint32_t)size, .kind = (uint8_t)kind, .flags = flags},
        payload);
}

/* The calling thread's id, without a system call; right after a fork too. */
uint32_t recorder_thread_id(void);

/*
 * The id under which `text` appears in hash_dic. Ids stay valid across a fork. It reads the text
 * byte by byte and may take a lock, so hot paths cache the result.
 */
uint64_t recorder_intern(const char *text, size_t length);

/* A line for the console and the verdict's notes, sent if and when this process produces data. */
void recorder_note(const char *format, ...) PRINTF_LIKE(1);
