/*
 * CSV fields (RFC 4180, UTF-8) from any bytes. The caller writes the commas and line ends.
 * Bytes that are not UTF-8, and NUL, become U+FFFD.
 */
#pragma once

#include "common/out_buffer.h"

/* Quotes only when needed. Text that a spreadsheet would run as a formula gets a leading
 * apostrophe. */
void csv_write_text(struct out_buffer *out, const char *text, size_t size);
/* The same without the apostrophe. */
void csv_write_verbatim(struct out_buffer *out, const char *text, size_t size);

/* A field whose value is the text inside one pair of literal quotes. */
void csv_write_in_quotes(struct out_buffer *out, const char *text, size_t size);
