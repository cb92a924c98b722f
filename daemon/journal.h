/* The history of jobs, in SQLite. After opening, the disk is touched only off the loop. */
#pragma once

#include "common/error.h"
#include "daemon/job_record.h"

#define JOURNAL_FILE "journal.db"

/*
 * `path` is relative to the working directory, or NULL for a journal in memory. Jobs that an
 * earlier profd left open are closed as interrupted.
 */
bool journal_open(const char *path, struct error *error);

/* Waits a moment for queued writes. */
void journal_close(void);

uint64_t journal_next_id(void);

/* Adds or replaces the job's row, and forgets the oldest rows past the limit. */
void journal_put(const struct job_record *record);

/* Called on the loop with the newest jobs first; they last for the call. */
typedef void journal_callback(void *context, const struct job_record *records, size_t count,
                              const struct error *error);
bool journal_list(uint32_t limit, journal_callback *callback, void *context, struct error *error);
