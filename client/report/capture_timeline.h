/* The export's timeline as a trace: a sink behind timeline.h, so the layers are drawn only there.
 */
#pragma once

#include "client/export/writers.h"
#include "client/report/page.h"

/* The axis counts from the start of the collection, as --time-range does. True if it merged detail.
 */
bool capture_timeline_write(struct page *page, const struct export *export, unsigned part,
                            size_t budget);
