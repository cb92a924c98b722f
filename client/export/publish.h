/*
 * Puts the finished files of an export in their places. MindStudio Insight takes two timelines or
 * databases for a cluster, so earlier results of the same kinds must go: ours, which exports.json
 * lists, are deleted, and all others are moved to archive/.
 */
#pragma once

#include "client/base/stage.h"
#include "common/error.h"

/*
 * `kinds` has a bit for each enum output_kind that was asked for. `part` is "" for a whole capture;
 * a part goes to a directory of that name if the whole has been exported. The stage's directory is
 * the capture's. If the stage has failed, nothing on disk changes.
 */
bool publish(struct stage *stage, unsigned kinds, const char *part, struct error *error);

/* The same for the files of an analysis, which go to analyze/ and displace only their namesakes. */
bool publish_analysis(struct stage *stage, struct error *error);
