/*
 * The report's file: the viewer, then blocks of JSON. A block is gzipped and in base64, so no name
 * in it can end its element, and the viewer unpacks it only when a view needs it. Failures are kept
 * by the stage.
 */
#pragma once

#include "client/base/stage.h"
#include "common/json_writer.h"

struct page;

struct page *page_open(struct staged_file *file);
void page_close(struct page *page);

/* One block is open at a time. Its name needs no escaping. */
struct json_writer *page_begin_block(struct page *page, const char *format, ...) PRINTF_LIKE(2);
void page_end_block(struct page *page);
