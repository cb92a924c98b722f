/*
 * The Perfetto form of a timeline, behind timeline.h: gzipped, with numeric times that count from
 * the first event, in order of track and time. Perfetto drops a span that partly overlaps another
 * of its track, so such spans move to further rows of the same name.
 */
#pragma once

#include "client/export/timeline.h"

/* In the order that events of equal time must have: a flow binds to the span before it. */
enum perfetto_kind {
    PERFETTO_SPAN,
    PERFETTO_FLOW,
    PERFETTO_COUNTER,
};

/* Sets up `texts`, where the caller writes each event's members other than pid, tid, ts and dur. */
struct perfetto *perfetto_open(struct staged_file *file, struct out_buffer *texts);
/* Writes the file, finishes `texts` and frees everything. */
void perfetto_close(struct perfetto *perfetto, struct out_buffer *texts);

/* An event whose text starts at `position` of `texts` and runs to the next event's. */
void perfetto_add(struct perfetto *perfetto, enum perfetto_kind kind, struct timeline_track track,
                  int64_t start, int64_t end, uint64_t position);
void perfetto_name_process(struct perfetto *perfetto, uint32_t pid, unsigned layer,
                           const char *name, const char *label);
void perfetto_name_thread(struct perfetto *perfetto, struct timeline_track track, const char *name);
