/* The rows of op_summary, added up by operator, with the mean of each metric. */
#pragma once

#include "client/parse/capture.h"
#include "client/report/page.h"

/*
 * The block "<part>-operators". Beyond `budget` rows, the smallest are folded into one row for each
 * type, so totals stay whole. Returns whether any were.
 */
bool capture_operators_write(struct page *page, const struct capture *capture, unsigned part,
                             size_t budget);
