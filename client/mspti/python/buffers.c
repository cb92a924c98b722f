/*
 * The Python package's request callback. One written in Python would wait for the interpreter's
 * lock on a thread that launches work, for which the lock's holder may be waiting in turn.
 */
#include "common/macros.h"

#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>

EXPORTED void mspti_buffers_set_mib(size_t mib);
EXPORTED void mspti_buffers_request(uint8_t **buffer, size_t *size, size_t *most_records);
EXPORTED void mspti_buffers_free(uint8_t *buffer);

static _Atomic size_t buffer_size = 8 * MIB;

void mspti_buffers_set_mib(size_t mib)
{
    buffer_size = mib * MIB;
}

void mspti_buffers_request(uint8_t **buffer, size_t *size, size_t *most_records)
{
    *size = buffer_size;
    *buffer = malloc(*size);
    *most_records = 0;
}

void mspti_buffers_free(uint8_t *buffer)
{
    free(buffer);
}
