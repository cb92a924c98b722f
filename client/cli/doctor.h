/* The checks behind msprof doctor. */
#pragma once

#include "client/base/array.h"

enum health {
    HEALTH_OK,
    HEALTH_WARNING, /* some profiling works without it */
    HEALTH_FAILED,
};

struct diagnosis {
    const char *check;
    enum health health;
    char *detail;
    const char *cure; /* NULL if it is healthy */
};

struct diagnoses ARRAY_OF(struct diagnosis);

/* `socket` is the value of --socket, or NULL. The caller frees each detail, and the list. */
void doctor_examine(const char *socket, struct diagnoses *found);
