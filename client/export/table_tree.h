/*
 * Builds the table b-trees of a new SQLite file directly, page by page, from rows in key order.
 * That is many times faster than INSERT. The layout is SQLite's documented file format. Write
 * failures are kept by the stage.
 */
#pragma once

#include "client/base/array.h"
#include "common/bytes.h"

#include <endian.h>
#include <stddef.h>
#include <stdint.h>

#define TREE_PAGE_SIZE 16384
#define TREE_LEAF_HEADER_SIZE 8
#define TREE_INTERIOR_HEADER_SIZE 12
#define TREE_AT_RIGHT_CHILD 8
#define VARINT_MAX 9
#define SHORT_VARINT_LIMIT (UINT64_C(1) << 56)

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
    struct ARRAY_OF(struct tree_child) leaves;
};

/* The size of SQLite's big-endian variable-length integer, for a value below SHORT_VARINT_LIMIT. */
static inline size_t short_varint_size(uint64_t value)
{
    return (size_t)(70 - __builtin_clzll(value | 1)) / 7;
}

/* For any value. Returns its size. */
size_t put_varint(uint8_t *at, uint64_t value);

/*
 * These two write backwards, so that a cell can be laid down before its size is known. They give
 * the new first byte, and may spoil the bytes up to 8 before `end`.
 */
static inline uint8_t *put_bytes_before(uint8_t *end, uint64_t value, size_t size)
{
    store_u64(end - sizeof(value), 0, htobe64(value));
    return end - size;
}

/* For a value below SHORT_VARINT_LIMIT. */
static inline uint8_t *put_varint_before(uint8_t *end, uint64_t value)
{
    size_t size = short_varint_size(value);

    /* Spreads the value over 28, 14 and then 7 bits a lane; all bytes but the last get a flag. */
    value = (value & 0xFFFFFFF) | value >> 28 << 32;
    value = (value & 0x00003FFF00003FFFU) | (value << 2 & 0x3FFF00003FFF0000U);
    value = (value & 0x007F007F007F007FU) | (value << 1 & 0x7F007F007F007F00U);
    return put_bytes_before(end, value | 0x8080808080808000U, size);
}

/*
 * The fast way to add short rows: reserve gives the end of `size` free bytes, in which the caller
 * lays down cells backwards; it notes each in turn and then says what the last key was.
 */
uint8_t *table_tree_reserve(struct table_tree *tree, size_t cells, size_t size);

static inline void tree_note_cell(uint8_t *page, size_t header_size, size_t cell,
                                  const uint8_t *start)
{
    store_u16(page, header_size + cell * sizeof(uint16_t), htobe16((uint16_t)(start - page)));
}

static inline void table_tree_commit(struct table_tree *tree, size_t cells, const uint8_t *start,
                                     int64_t last_key)
{
    tree->cells += cells;
    tree->content = (size_t)(start - tree->leaf);
    tree->last_key = last_key;
}

/* `key` must exceed every earlier key of the tree. */
void table_tree_add(struct table_tree *tree, int64_t key, const uint8_t *record, size_t size);
/* Frees the tree's memory. Returns its root page, or 0 if it has no rows. */
uint32_t table_tree_finish(struct table_tree *tree);
/* Fills in the header of a b-tree page whose cells begin at `content`, and returns its number. */
uint32_t page_file_add(struct page_file *pages, uint8_t *page, uint8_t kind, size_t cells,
                       const uint8_t *content);
/* Writes page 1 with an empty schema, for SQLite itself to fill. */
void page_file_finish(struct page_file *pages);
