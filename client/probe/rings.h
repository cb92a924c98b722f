/* The life of the rings behind recorder.h. */
#pragma once

#include "common/error.h"

#include <stdint.h>

/* Once the link is open: records are taken from now on. */
bool rings_open(struct error *error);
void rings_close(void);

/* In a forked child, which has none of the rings. */
void rings_forget(void);

/* Differs from one rings_open to the next, and is 0 while closed. */
uint32_t rings_generation(void);
