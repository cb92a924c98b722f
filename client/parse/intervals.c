#include "client/parse/intervals.h"

void intervals_unite(struct interval_list *list, int64_t start, int64_t end)
{
    struct interval *last = list->count ? &list->items[list->count - 1] : NULL;

    if (last && start <= last->end)
        last->end = MAX_OF(last->end, end);
    else if (end > start)
        *array_push(list) = (struct interval){start, end};
}

void intervals_subtract(struct interval_list *rest, const struct interval_list *whole,
                        const struct interval_list *taken)
{
    size_t next = 0;

    array_each (interval, whole) {
        int64_t start = interval->start;

        while (next < taken->count && taken->items[next].end <= start)
            next++;
        for (size_t i = next; i < taken->count && taken->items[i].start < interval->end; i++) {
            if (taken->items[i].start > start)
                *array_push(rest) = (struct interval){start, taken->items[i].start};
            start = taken->items[i].end;
        }
        if (start < interval->end)
            *array_push(rest) = (struct interval){start, interval->end};
    }
}

int64_t intervals_within(const struct interval_list *list, int64_t from, int64_t to)
{
    size_t first = array_partition(interval, list, interval->end <= from);
    int64_t covered = 0;

    for (size_t i = first; i < list->count && list->items[i].start < to; i++)
        covered += MIN_OF(list->items[i].end, to) - MAX_OF(list->items[i].start, from);
    return covered;
}
