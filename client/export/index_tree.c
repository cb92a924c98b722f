#include "client/export/index_tree.h"

#include "client/base/sort.h"
#include "client/export/db_number.h"

enum {
    KIND_INTERIOR = 0x02,
    KIND_LEAF = 0x0A,
    COLUMNS = 3,
    /* With its pointer, its child's page number and its size. */
    CELL_MAX = sizeof(uint16_t) + sizeof(uint32_t) + 1 + (1 + COLUMNS) + COLUMNS * sizeof(int64_t),
    PAGE_ENTRIES = (TREE_PAGE_SIZE - TREE_INTERIOR_HEADER_SIZE - sizeof(uint64_t)) / CELL_MAX,
};

/* Entries come in order of row, and the sort is stable. */
DEFINE_SORT(sort_entries, struct index_entry,
            a->values[0] < b->values[0] ||
                (a->values[0] == b->values[0] && a->values[1] < b->values[1]))

static uint8_t *put_entry_before(uint8_t *end, const struct index_entry *entry)
{
    const int64_t values[COLUMNS] = {entry->values[0], entry->values[1], entry->row};
    uint8_t *at = put_int_record_before(end, values, COLUMNS, COLUMNS);

    return put_bytes_before(at, (uint64_t)(end - at), 1);
}

static uint32_t write_leaf(struct page_file *pages, const struct index_entry *entries, size_t count)
{
    uint8_t page[TREE_PAGE_SIZE] = {0};
    uint8_t *at = page + TREE_PAGE_SIZE;

    for (size_t i = 0; i < count; i++) {
        at = put_entry_before(at, &entries[i]);
        tree_note_cell(page, TREE_LEAF_HEADER_SIZE, i, at);
    }
    return page_file_add(pages, page, KIND_LEAF, count, at);
}

/*
 * Takes `count` + 1 children and the entries between them. Unlike in a
 * table, an entry that divides two pages is in neither.
 */
static uint32_t write_parent(struct page_file *pages, const uint32_t *children,
                             const struct index_entry *dividers, size_t count)
{
    uint8_t page[TREE_PAGE_SIZE] = {0};
    uint8_t *at = page + TREE_PAGE_SIZE;

    for (size_t i = 0; i < count; i++) {
        at = put_bytes_before(put_entry_before(at, &dividers[i]), children[i], sizeof(uint32_t));
        tree_note_cell(page, TREE_INTERIOR_HEADER_SIZE, i, at);
    }
    store_u32(page, TREE_AT_RIGHT_CHILD, htobe32(children[count]));
    return page_file_add(pages, page, KIND_INTERIOR, count, at);
}

uint32_t index_tree_write(struct page_file *pages, struct index_entry *entries, size_t count)
{
    struct row_list level = {0};
    size_t width;

    sort_entries(entries, count);
    array_reserve(&level, count / PAGE_ENTRIES + 1);
    /* Each round shares the entries out evenly, and leaves the dividers in front for the next. */
    for (bool leaves = true;; leaves = false, count = width - 1) {
        width = count / (PAGE_ENTRIES + 1) + 1;
        for (size_t i = 0; i < width; i++) {
            size_t first = (count + 1) * i / width, end = (count + 1) * (i + 1) / width - 1;

            level.items[i] =
                leaves ? write_leaf(pages, entries + first, end - first)
                       : write_parent(pages, level.items + first, entries + first, end - first);
            if (end < count)
                entries[i] = entries[end];
        }
        if (width == 1)
            break;
    }
    uint32_t root = level.items[0];

    array_free(&level);
    return root;
}
