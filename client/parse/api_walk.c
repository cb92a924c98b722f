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

static const struct api_place *place_lasting(struct api_thread *thread, int64_t until)
{
    uint32_t depth = thread->depth;

    while (depth > 0 && thread->places[depth - 1].end < until)
        depth--;
    thread->depth = depth;
    return depth ? &thread->places[depth - 1] : &outside;
}

static void enter(struct api_walk *walk, uint32_t row)
{
    const struct api *api = &walk->capture->apis.items[row];
    uint32_t level = api_kind(walk->capture, api)->level;

    if (level == HOST_LEVEL_RUNTIME || api->start == api->end)
        return;
    struct api_thread *thread = map_item(&walk->rows, api->thread, &walk->threads, 0);
    if (!takes_part(thread, api, level))
        return;
    const struct api_place *around = place_lasting(thread, api->end);
    bool node = level == HOST_LEVEL_NODE;

    if (thread->depth < API_WALK_DEPTH)
        thread->places[thread->depth++] = (struct api_place){
            .end = api->end,
            .innermost = row,
            .node = node ? row : around->node,
            .outer_node = node ? MIN_OF(around->outer_node, row) : around->outer_node,
            .communication = level == HOST_LEVEL_HCCL ? row : around->communication,
            .model = level == HOST_LEVEL_MODEL
                         ? (uint32_t)strtoull(capture_cstr(walk->capture, api->item), NULL, 10)
                         : around->model,
        };
}

const struct api_place *api_walk_to(struct api_walk *walk, uint32_t thread, int64_t time)
{
    const struct api *apis = walk->capture->apis.items;
    size_t next = walk->next, count = walk->capture->apis.count;

    for (; next < count && apis[next].start < time; next++)
        enter(walk, (uint32_t)next);
    walk->next = next;
    uint32_t row = map_get(&walk->rows, thread);
    return row == NO_ROW ? &outside : place_lasting(&walk->threads.items[row], time);
}

void api_walk_end(struct api_walk *walk)
{
    map_free(&walk->rows);
    array_free(&walk->threads);
}
