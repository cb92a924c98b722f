#include "client/parse/api_walk.h"

#include "common/ascend/host_records.h"

#include <stdlib.h>

static const struct api_place outside = {INT64_MAX, NO_ROW, NO_ROW, NO_ROW, NO_ROW, NO_MODEL};

/* Only nodes nest within their own level; on the others a call that overlaps is left out. */
static bool takes_part(struct api_thread *thread, const struct api *api, uint32_t level)
{
    static const uint32_t flat_levels[API_WALK_LEVELS] = {HOST_LEVEL_ACL, HOST_LEVEL_MODEL,
                                                          HOST_LEVEL_HCCL};

    for (size_t i = 0; i < API_WALK_LEVELS; i++) {
        if (level != flat_levels[i])
            continue;
        if (api->start <= thread->level_ends[i])
            return false;
        thread->level_ends[i] = api->end;
        return true;
    }
    return level == HOST_LEVEL_NODE;
}

static struct api_place place_lasting(struct api_thread *thread, int64_t until)
{
    while (thread->depth > 0 && thread->places[thread->depth - 1].end < until)
        thread->depth--;
    return thread->depth ? thread->places[thread->depth - 1] : outside;
}

static void enter(struct api_walk *walk, uint32_t row)
{
    const struct api *api = &walk->capture->apis.items[row];
    uint32_t level = api_kind(walk->capture, api)->level;
    struct api_thread *thread = map_item(&walk->rows, api->thread, &walk->threads, 0);

    if (api->start == api->end || !takes_part(thread, api, level))
        return;
    struct api_place place = place_lasting(thread, api->end);
    place.end = api->end;
    place.innermost = row;
    if (level == HOST_LEVEL_NODE) {
        place.node = row;
        place.outer_node = MIN_OF(place.outer_node, row);
    } else if (level == HOST_LEVEL_HCCL) {
        place.communication = row;
    } else if (level == HOST_LEVEL_MODEL) {
        place.model = (uint32_t)strtoull(capture_cstr(walk->capture, api->item), NULL, 10);
    }
    if (thread->depth < API_WALK_DEPTH)
        thread->places[thread->depth++] = place;
}

struct api_place api_walk_to(struct api_walk *walk, uint32_t thread, int64_t time)
{
    const struct capture *capture = walk->capture;

    for (; walk->next < capture->apis.count && capture->apis.items[walk->next].start < time;
         walk->next++)
        enter(walk, (uint32_t)walk->next);
    uint32_t row = map_get(&walk->rows, thread);
    return row == NO_ROW ? outside : place_lasting(&walk->threads.items[row], time);
}

void api_walk_end(struct api_walk *walk)
{
    map_free(&walk->rows);
    array_free(&walk->threads);
}
