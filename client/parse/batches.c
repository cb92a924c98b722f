#include "client/parse/batches.h"

#include "client/base/sort.h"

DEFINE_SORT(sort_flips, struct flip, a->time < b->time)

static struct batch_stream *stream_of(struct batches *batches, uint64_t stream)
{
    return map_item(&batches->rows, stream, &batches->streams, 0);
}

struct batches batches_begin(struct flip_list *flips)
{
    struct batches batches = {.flips = flips->items, .left = flips->count};

    sort_flips(flips->items, flips->count);
    array_each (flip, flips)
        stream_of(&batches, flip->stream)->batch++;
    return batches;
}

uint32_t batches_of(struct batches *batches, uint64_t stream, uint32_t task, int64_t time)
{
    for (; batches->left > 0 && batches->flips[batches->left - 1].time >= time; batches->left--) {
        const struct flip *flip = &batches->flips[batches->left - 1];
        struct batch_stream *state = stream_of(batches, flip->stream);

        state->batch--;
        state->late_below = flip->task;
    }
    /* A flip can be logged late: then the tasks just before it, with smaller ids, have wrapped. */
    struct batch_stream *state = stream_of(batches, stream);
    if (task >= state->late_below)
        state->late_below = 0;
    return state->batch + (state->late_below > 0);
}

void batches_end(struct batches *batches)
{
    map_free(&batches->rows);
    array_free(&batches->streams);
}
