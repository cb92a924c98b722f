/* msptiActivityGetNextRecord, which remembers each thread's latest walk through a buffer. */
#pragma once

#include <stdint.h>

/* The buffer has new records, so a walk that this thread left unfinished in it is over. */
void walk_abandon(const uint8_t *buffer);
