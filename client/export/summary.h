/*
 * Summary tables, as CSV or as a JSON array of objects. A writer opens a table, gives each row's
 * cells in column order and closes it. A table without rows leaves no file; a long one is cut into
 * slices. Failures are kept by the stage, so writers check nothing. Different tables may be written
 * on different threads.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define SUMMARY_SLICE_ROWS 1000000

struct memo;
struct stage;
struct summary;

/* What all tables of one export share. */
struct summaries {
    struct stage *stage;
    uint64_t slice_rows;
    bool json;
    bool verbatim;  /* in CSV, a name that looks like a formula gets no apostrophe */
    bool simulated; /* adds a last column that says so */
};

/* `header` is the column names joined by commas. Both strings are copied. */
struct summary *summary_open(struct summaries *summaries, const char *name, const char *header);
void summary_close(struct summary *summary);
void summary_end_row(struct summary *summary);

/* The device's number, or "host" for a negative one. */
void summary_device(struct summary *summary, int device);
void summary_int(struct summary *summary, int64_t value);
void summary_uint(struct summary *summary, uint64_t value);
void summary_text(struct summary *summary, const char *text, size_t size);
void summary_cstr(struct summary *summary, const char *text);
/* Text inside literal quotes, the form of a shape list. */
void summary_shape(struct summary *summary, const char *text, size_t size);
void summary_missing(struct summary *summary);

static inline void summary_uint_if(struct summary *summary, bool known, uint64_t value)
{
    if (known)
        summary_uint(summary, value);
    else
        summary_missing(summary);
}

/* Epoch microseconds. In CSV a tab follows, which keeps a spreadsheet from rounding them. */
void summary_instant(struct summary *summary, int64_t epoch_ns);
/* Microseconds: 10.040 */
void summary_micros(struct summary *summary, int64_t ns);
/* Microseconds: 10.04, 100 */
void summary_micros_short(struct summary *summary, int64_t ns);
/* Rounded to three decimals: 0.34, 100.0. A value that is not finite is missing. */
void summary_real(struct summary *summary, double value);
void summary_reals(struct summary *summary, const double *values, size_t count);
/* Exactly 1 to 9 decimals. */
void summary_fixed(struct summary *summary, double value, unsigned decimals);

/*
 * Repeats `cells` cells as they were written under `key`; if it cannot, write them and call
 * summary_keep. A memo serves one place in the rows of one table, and not their first cell.
 */
bool summary_recall(struct summary *summary, struct memo *memo, uint64_t key, size_t cells);
void summary_keep(struct summary *summary, struct memo *memo);
