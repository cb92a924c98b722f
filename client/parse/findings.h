/* What was wrong with a capture: one entry for each kind of damage, with a count and its places. */
#pragma once

#include "client/base/array.h"

#include <pthread.h>
#include <stdbool.h>

/* A module defines its kinds as static constants; the address tells them apart. */
struct finding_kind {
    const char *name; /* stable, for programs */
    const char *unit; /* what is counted, in the plural */
    const char *text; /* follows the unit: "records" "skipped for a bad magic number" */
    bool incomplete;  /* results are missing because of it */
};

enum {
    FINDING_PLACES_SIZE = 512,
    FINDING_LINE_SIZE = 1024,
};

struct finding {
    const struct finding_kind *kind;
    uint64_t count;
    char places[FINDING_PLACES_SIZE]; /* joined by "; ", ending in "..." when there are more */
};

/* Empty when all zeros. Read the list only while no thread adds to it. */
struct findings {
    struct ARRAY_OF(struct finding) list;
    pthread_mutex_t lock;
};

/* Safe from any thread. A count of 0 adds nothing. The format gives the place, such as a file. */
void findings_add(struct findings *findings, const struct finding_kind *kind, uint64_t count,
                  const char *format, ...) PRINTF_LIKE(4);

/* Puts the list in order of name, so that it does not depend on which thread came first. */
void findings_sort(struct findings *findings);

/* One line for a person: the count, what happened and where. Returns `line`. */
const char *finding_describe(const struct finding *finding, char line[FINDING_LINE_SIZE]);

void findings_free(struct findings *findings);
