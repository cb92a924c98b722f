/*
 * Builds the table b-trees of a new SQLite file directly, page by page, from rows in key order.
 * That is many times faster than INSERT. The layout is SQLite's documented file format. Write
 * failures are kept by the stage.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

#define TREE_PAGE_SIZE 16384
#define VARINT_MAX 9

struct staged_file;

/* Start with {.file = file}. */
struct page_file {
    struct staged_file *file;
    uint32_t last_page;
};

struct tree_child {
    uint32_t page;
    int64_t last_key;
};

/* Start with {.pages = page_file}. */
struct table_tree {
    struct page_file *pages;
    /* Finished leaves wait in `batch` for their page numbers; the open leaf follows them. */
    uint8_t *batch;
    size_t batched;
    uint8_t *leaf;
    size_t cells;
    size_t content; /* where the open leaf's cells begin; they grow downwards */
    int64_t last_key;
    struct tree_child *leaves;
    size_t leaf_count;
};

size_t put_long_varint(uint8_t *at, uint64_t value);

/* SQLite's big-endian variable-length integer. Returns its size. */
static inline size_t put_varint(uint8_t *at, uint64_t value)
{
    if (value >= 0x80)
        return put_long_varint(at, value);
    *at = (uint8_t)value;
    return 1;
}

/* `key` must exceed every earlier key of the tree. */
void table_tree_add(struct table_tree *tree, int64_t key, const uint8_t *record, size_t size);
/* Frees the tree's memory. Returns its root page, or 0 if it has no rows. */
uint32_t table_tree_finish(struct table_tree *tree);
/* Writes page 1 with an empty schema, for SQLite itself to fill. */
void page_file_finish(struct page_file *pages);
