/* Follows the nesting of calls on every thread as time goes by, to tell what encloses a moment. */
#pragma once

#include "client/parse/capture.h"

enum {
    API_WALK_DEPTH = 20,
    API_WALK_LEVELS = 3,
};

/* Rows of capture.apis, or NO_ROW. */
struct api_place {
    int64_t end;
    uint32_t innermost;
    uint32_t node;
    uint32_t outer_node;
    uint32_t communication;
    uint32_t model; /* an id, or NO_MODEL */
};

struct api_thread {
    uint32_t depth;
    int64_t level_ends[API_WALK_LEVELS];
    struct api_place places[API_WALK_DEPTH];
};

/* Starts as {.capture = capture}. The calls must be in order of start. */
struct api_walk {
    const struct capture *capture;
    size_t next;
    struct map rows;
    struct ARRAY_OF(struct api_thread) threads;
};

/*
 * The calls with start < time <= end. Times must not go back from one question to the next, and an
 * answer lasts until then.
 */
const struct api_place *api_walk_to(struct api_walk *walk, uint32_t thread, int64_t time);

void api_walk_end(struct api_walk *walk);
