/*
 * Growable flat arrays. Small ones live on the heap and large ones in anonymous mappings. Once the
 * process holds its budget of those, further large arrays go to nameless files, which the kernel
 * can page out, so a capture larger than memory still exports.
 *
 * An array that is all zeros is empty and ready. Growing may move the items. Nothing here fails:
 * without room on disk the array stays in memory, and without memory the process ends.
 */
#pragma once

#include "common/macros.h"

#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* An index that names no row. */
#define NO_ROW UINT32_MAX

enum storage_kind {
    STORAGE_HEAP,
    STORAGE_ANONYMOUS,
    STORAGE_FILE
};

struct storage {
    size_t size;
    enum storage_kind kind;
    int fd;
};

/* `struct task_list ARRAY_OF(struct task);` names a type; `struct ARRAY_OF(int) x;` does not. */
#define ARRAY_OF(type)                                                                             \
    {                                                                                              \
        __typeof__(type) *items;                                                                   \
        size_t count;                                                                              \
        struct storage storage;                                                                    \
    }

struct byte_list ARRAY_OF(char);
struct row_list ARRAY_OF(uint32_t);

/* Makes room for `total` items in all. */
#define array_reserve(array, total)                                                                \
    ((array)->items = storage_fit(&(array)->storage, (array)->items, (total),                      \
                                  sizeof(__typeof__(*(array)->items))))

/* Appends `n` items and gives the first of them, uninitialised. */
#define array_extend(array, n)                                                                     \
    (array_reserve(array, (array)->count + (n)), (array)->count += (n),                            \
     &(array)->items[(array)->count - (n)])

#define array_push(array) array_extend(array, 1)

#define array_free(array)                                                                          \
    (storage_release(&(array)->storage, (array)->items), (array)->items = NULL, (array)->count = 0)

#define array_each(item, array)                                                                    \
    for (__typeof__ (&*(array)->items)(item) = (array)->items,                                     \
                    item##_end = (item) ? (item) + (array)->count : NULL;                          \
         (item) != item##_end; (item)++)

/* Keeps, in order, the items for which `condition`, an expression of `item`, is true. */
#define array_keep(item, array, condition)                                                         \
    do {                                                                                           \
        size_t item##_kept = 0;                                                                    \
        array_each (item, array)                                                                   \
            if (condition)                                                                         \
                (array)->items[item##_kept++] = *(item);                                           \
        (array)->count = item##_kept;                                                              \
    } while (0)

/* How many leading items meet `condition`, an expression of `item` that no later one meets. */
#define array_partition(item, array, condition)                                                    \
    ({                                                                                             \
        size_t item##_low = 0, item##_high = (array)->count;                                       \
        while (item##_low < item##_high) {                                                         \
            size_t item##_middle = item##_low + (item##_high - item##_low) / 2;                    \
            __typeof__ (&*(array)->items)(item) = &(array)->items[item##_middle];                  \
            if (condition)                                                                         \
                item##_low = item##_middle + 1;                                                    \
            else                                                                                   \
                item##_high = item##_middle;                                                       \
        }                                                                                          \
        item##_low;                                                                                \
    })

/* Where arrays beyond the budget go. It should be on a disk: the path is copied. */
void storage_spill_into(const char *directory);

/* Sets the bytes of large arrays that stay in anonymous memory, and returns the old value. */
size_t storage_set_budget(size_t bytes);

void *storage_grow(struct storage *storage, void *items, size_t count, size_t item_size);
void storage_release(struct storage *storage, void *items);

static inline void *storage_fit(struct storage *storage, void *items, size_t count,
                                size_t item_size)
{
    if (LIKELY(items && count <= storage->size / item_size))
        return items;
    return storage_grow(storage, items, count, item_size);
}

static inline void bytes_add(struct byte_list *bytes, const void *data, size_t size)
{
    memcpy(array_extend(bytes, size), data, size);
}

/* Appends the text without its NUL. */
static inline void bytes_append(struct byte_list *bytes, const char *text)
{
    bytes_add(bytes, text, strlen(text));
}

/* An out_drain_fn that gathers the output in a byte_list. */
int bytes_drain(void *bytes, const void *data, size_t size);
