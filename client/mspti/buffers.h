/*
 * The client's buffers. Its callbacks never run under a lock of ours, and no thread waits for one
 * without a time limit except to flush, so they may call anything.
 */
#pragma once

#include "client/mspti/activity.h"
#include "common/macros.h"

/* Stores a record whose kind is wanted. It may ask the client for a buffer, on this thread. */
void buffers_put(const void *record, size_t size);

/* The same for a thread that holds a lock, or that others wait for. It never waits or asks. */
void buffers_put_quietly(const void *record, size_t size);

/* Completes every buffer, on this thread. Within a buffer callback it only has that done soon. */
void buffers_flush(void);
extern PER_THREAD bool buffers_in_callback;

/* Has our thread call `flush` every `period_ms`; 0 is never. */
void buffers_set_period(uint32_t period_ms, void (*flush)(void));

/* In a forked child, which must not deliver its parent's records. */
void buffers_forget(void);
