/*
 * The Perfetto form of a timeline, behind timeline.h: gzipped, with numeric times that count from
 * the first event, in order of track and time. Perfetto drops a span that partly overlaps another
 * of its track, so such spans move to further rows of the same name.
 */
#pragma once

#include "client/export/timeline.h"

/* Closing the timeline writes the file and frees the sink. */
struct timeline_sink *perfetto_open(struct staged_file *file);
