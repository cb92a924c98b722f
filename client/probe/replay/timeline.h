/* The board's half of TimelineDetail; saved_launch.h has the file. */
#pragma once

#include "client/probe/replay/measure.h"

/*
 * If the metric is wanted: once the snapshot is taken, and before the kernel has run. A launch that
 * cannot be saved draws a warning, and is measured all the same.
 */
void timeline_save_launch(const struct measurement *measurement);
