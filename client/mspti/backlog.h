/*
 * Holds a device's launches while the reader of its task log is far behind. A busy host can keep
 * that thread waiting while others launch, and the driver's ring would then overflow.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* From the reader: a delivery with the records of this many tasks, and whether more may wait. */
void backlog_note_read(uint32_t device, int tasks, bool more);

/* From a launching thread. A device that logs nothing is waited for once, for two seconds. */
void backlog_note_launch(uint32_t device);
