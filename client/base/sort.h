/*
 * A stable merge sort that costs little more than one pass when the input is nearly in order, as
 * profiling records are. It needs scratch space only for the items that are out of place.
 *
 *     DEFINE_SORT(sort_tasks, struct task, a->start < b->start)
 *     sort_tasks(list.items, list.count);
 *
 * The last argument says whether the item at `a` comes strictly before the one at `b`.
 */
#pragma once

#include "client/base/array.h"

#include <stdbool.h>
#include <string.h>

#define SORT_RUN_LENGTH 24

#define DEFINE_SORT(name, type, a_before_b)                                                        \
    typedef __typeof__(type) name##_item;                                                          \
                                                                                                   \
    static inline bool name##_before(const name##_item *a, const name##_item *b)                   \
    {                                                                                              \
        return (a_before_b);                                                                       \
    }                                                                                              \
                                                                                                   \
    static void name##_run(name##_item *items, size_t count)                                       \
    {                                                                                              \
        for (size_t next = 1; next < count; next++) {                                              \
            if (!name##_before(&items[next], &items[next - 1]))                                    \
                continue;                                                                          \
            name##_item moving = items[next];                                                      \
            size_t at = next;                                                                      \
            for (; at > 0 && name##_before(&moving, &items[at - 1]); at--)                         \
                items[at] = items[at - 1];                                                         \
            items[at] = moving;                                                                    \
        }                                                                                          \
    }                                                                                              \
                                                                                                   \
    static void name##_merge(name##_item *first, name##_item *right, const name##_item *end,       \
                             struct byte_list *scratch)                                            \
    {                                                                                              \
        name##_item *out = right;                                                                  \
        while (out > first && name##_before(right, out - 1))                                       \
            out--;                                                                                 \
        size_t bytes = (size_t)(right - out) * sizeof *out;                                        \
        if (bytes == 0)                                                                            \
            return;                                                                                \
        const name##_item *left = memcpy(array_reserve(scratch, bytes), out, bytes);               \
        while (out < right)                                                                        \
            *out++ = right < end && name##_before(right, left) ? *right++ : *left++;               \
    }                                                                                              \
                                                                                                   \
    static void name(name##_item *items, size_t count)                                             \
    {                                                                                              \
        struct byte_list scratch = {0};                                                            \
        /* Merging as a binary counter carries keeps the work in the cache. */                     \
        for (size_t runs = 1, done = 0; done < count; runs++) {                                    \
            size_t begin = done;                                                                   \
            done += count - done < SORT_RUN_LENGTH ? count - done : SORT_RUN_LENGTH;               \
            name##_run(items + begin, done - begin);                                               \
            for (size_t bit = 1; begin > 0 && (done == count || !(runs & bit)); bit <<= 1) {       \
                if (!((runs - 1) & bit))                                                           \
                    continue;                                                                      \
                size_t first = begin - bit * SORT_RUN_LENGTH;                                      \
                name##_merge(items + first, items + begin, items + done, &scratch);                \
                begin = first;                                                                     \
            }                                                                                      \
        }                                                                                          \
        array_free(&scratch);                                                                      \
    }
