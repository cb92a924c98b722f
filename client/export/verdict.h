/* Whether a capture holds all that was asked for, by the collector's account and the parser's. */
#pragma once

#include "client/base/stage.h"
#include "client/base/text_list.h"
#include "client/parse/capture.h"

/* Empty when all zeros. */
struct verdict {
    cJSON *collection; /* NULL for a capture that the vendor's tool made */
    bool simulated;
    struct text_list problems; /* each makes the capture incomplete */
    struct text_list notes;
    struct staged_file *file;
};

/* Judges a capture that is parsed and still whole. With a `stage`, it stages verdict.json. */
void verdict_make(struct verdict *verdict, const struct capture *capture, struct stage *stage);
void verdict_log(const struct verdict *verdict);
void verdict_free(struct verdict *verdict);

static inline bool verdict_complete(const struct verdict *verdict)
{
    return verdict->problems.count == 0;
}
