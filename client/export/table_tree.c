#include "client/export/table_tree.h"

#include "client/base/stage.h"
#include "common/bytes.h"
#include "common/xalloc.h"

#include <endian.h>
#include <stdlib.h>
#include <string.h>

enum {
    BATCH_PAGES = 16,
    /* SQLite keeps the page at 1 GiB for its locks. */
    LOCK_PAGE = (1 << 30) / TREE_PAGE_SIZE + 1,
    PAGE_NUMBER_SIZE = 4,
    CELL_POINTER_SIZE = 2,
};

/* The header of a b-tree page. */
enum {
    KIND_INTERIOR = 0x05,
    KIND_LEAF = 0x0D,
    AT_CELL_COUNT = 3,
    AT_CONTENT_START = 5,
    MAX_CHILDREN = (TREE_PAGE_SIZE - TREE_INTERIOR_HEADER_SIZE) /
                   (CELL_POINTER_SIZE + PAGE_NUMBER_SIZE + VARINT_MAX),
};

/* The format's limits on the part of a record that stays in its leaf. */
enum {
    MAX_LOCAL = TREE_PAGE_SIZE - 35,
    MIN_LOCAL = (TREE_PAGE_SIZE - 12) * 32 / 255 - 23,
    OVERFLOW_ROOM = TREE_PAGE_SIZE - PAGE_NUMBER_SIZE,
};

/* The header of the file. */
enum {
    AT_PAGE_SIZE = 16,
    AT_VERSIONS = 18,
    AT_PAGE_COUNT = 28,
    AT_SCHEMA_FORMAT = 44,
    AT_ENCODING = 56,
    FILE_HEADER_SIZE = 100,
    SCHEMA_FORMAT = 4,
    ENCODING_UTF8 = 1,
};

static size_t varint_size(uint64_t value)
{
    return value < SHORT_VARINT_LIMIT ? short_varint_size(value) : VARINT_MAX;
}

size_t put_varint(uint8_t *at, uint64_t value)
{
    size_t size = varint_size(value), groups = size;

    /* The ninth byte carries eight bits; all others seven, and a flag that more follow. */
    if (size == VARINT_MAX) {
        at[--groups] = (uint8_t)value;
        value >>= 8;
    }
    for (size_t i = groups; i--; value >>= 7)
        at[i] = (uint8_t)(value | 0x80);
    if (size < VARINT_MAX)
        at[size - 1] &= 0x7F;
    return size;
}

static uint32_t page_after(uint32_t page)
{
    /* Page 1 is the schema's. */
    uint32_t next = page ? page + 1 : 2;

    return next + (next == LOCK_PAGE);
}

static uint32_t new_page(struct page_file *pages)
{
    return pages->last_page = page_after(pages->last_page);
}

static void write_pages(struct page_file *pages, uint32_t first, const uint8_t *bytes, size_t count)
{
    staged_file_write_at(pages->file, (uint64_t)(first - 1) * TREE_PAGE_SIZE, bytes,
                         count * TREE_PAGE_SIZE);
}

static void write_batch(struct table_tree *tree)
{
    struct tree_child *leaves = tree->leaves.items + tree->leaves.count - tree->batched;
    size_t first = 0;

    for (size_t i = 0; i < tree->batched; i++)
        leaves[i].page = new_page(tree->pages);
    for (size_t i = 1; i <= tree->batched; i++) {
        if (i == tree->batched || leaves[i].page != leaves[i - 1].page + 1) {
            write_pages(tree->pages, leaves[first].page, tree->batch + first * TREE_PAGE_SIZE,
                        i - first);
            first = i;
        }
    }
    tree->batched = 0;
}

static void set_page_header(uint8_t *header, uint8_t kind, size_t cells, size_t content)
{
    memset(header, 0, TREE_LEAF_HEADER_SIZE);
    header[0] = kind;
    store_u16(header, AT_CELL_COUNT, htobe16((uint16_t)cells));
    store_u16(header, AT_CONTENT_START, htobe16((uint16_t)content));
}

uint32_t page_file_add(struct page_file *pages, uint8_t *page, uint8_t kind, size_t cells,
                       const uint8_t *content)
{
    set_page_header(page, kind, cells, (size_t)(content - page));
    write_pages(pages, new_page(pages), page, 1);
    return pages->last_page;
}

static size_t pointers_end(const struct table_tree *tree)
{
    return TREE_LEAF_HEADER_SIZE + tree->cells * CELL_POINTER_SIZE;
}

static void close_leaf(struct table_tree *tree)
{
    set_page_header(tree->leaf, KIND_LEAF, tree->cells, tree->content);
    memset(tree->leaf + pointers_end(tree), 0, tree->content - pointers_end(tree));
    array_push(&tree->leaves)->last_key = tree->last_key;
    if (++tree->batched == BATCH_PAGES)
        write_batch(tree);
}

static void open_leaf(struct table_tree *tree)
{
    if (tree->batch)
        close_leaf(tree);
    else
        tree->batch = xmalloc((size_t)BATCH_PAGES * TREE_PAGE_SIZE);
    tree->leaf = tree->batch + tree->batched * TREE_PAGE_SIZE;
    tree->cells = 0;
    tree->content = TREE_PAGE_SIZE;
}

/* Returns the first page of the chain. */
static uint32_t write_overflow(struct page_file *pages, const uint8_t *bytes, size_t size)
{
    uint32_t first = page_after(pages->last_page);

    for (size_t done = 0; done < size; done += OVERFLOW_ROOM) {
        uint8_t page[TREE_PAGE_SIZE] = {0};
        uint32_t number = new_page(pages);
        size_t part = MIN_OF(size - done, OVERFLOW_ROOM);

        store_u32(page, 0, htobe32(done + part < size ? page_after(number) : 0));
        memcpy(page + PAGE_NUMBER_SIZE, bytes + done, part);
        write_pages(pages, number, page, 1);
    }
    return first;
}

static size_t local_size(size_t size)
{
    if (size <= MAX_LOCAL)
        return size;

    size_t filling_last_page = MIN_LOCAL + (size - MIN_LOCAL) % OVERFLOW_ROOM;

    return filling_last_page <= MAX_LOCAL ? filling_last_page : MIN_LOCAL;
}

uint8_t *table_tree_reserve(struct table_tree *tree, size_t cells, size_t size)
{
    if (pointers_end(tree) + cells * CELL_POINTER_SIZE + size > tree->content)
        open_leaf(tree);
    return tree->leaf + tree->content;
}

static void add_short_row(struct table_tree *tree, int64_t key, const uint8_t *record, size_t size)
{
    uint8_t *at = table_tree_reserve(tree, 1, size + 2 * sizeof(uint64_t)) - size;

    memcpy(at, record, size);
    at = put_bytes_before(put_varint_before(at, (uint64_t)key), size, 1);
    tree_note_cell(tree->leaf, TREE_LEAF_HEADER_SIZE, tree->cells, at);
    table_tree_commit(tree, 1, at, key);
}

static void add_any_row(struct table_tree *tree, int64_t key, const uint8_t *record, size_t size)
{
    size_t local = local_size(size);
    size_t cell = varint_size(size) + varint_size((uint64_t)key) + local +
                  (local < size ? PAGE_NUMBER_SIZE : 0);
    uint8_t *at = table_tree_reserve(tree, 1, cell) - cell;

    tree_note_cell(tree->leaf, TREE_LEAF_HEADER_SIZE, tree->cells, at);
    table_tree_commit(tree, 1, at, key);
    at += put_varint(at, size);
    at += put_varint(at, (uint64_t)key);
    memcpy(at, record, local);
    if (local < size)
        store_u32(at, local, htobe32(write_overflow(tree->pages, record + local, size - local)));
}

void table_tree_add(struct table_tree *tree, int64_t key, const uint8_t *record, size_t size)
{
    if (size < 0x80 && (uint64_t)key < SHORT_VARINT_LIMIT)
        add_short_row(tree, key, record, size);
    else
        add_any_row(tree, key, record, size);
}

static struct tree_child write_parent(struct page_file *pages, const struct tree_child *children,
                                      size_t count)
{
    uint8_t page[TREE_PAGE_SIZE] = {0};
    size_t content = TREE_PAGE_SIZE;

    for (size_t i = 0; i + 1 < count; i++) {
        content -= PAGE_NUMBER_SIZE + varint_size((uint64_t)children[i].last_key);
        store_u32(page, content, htobe32(children[i].page));
        put_varint(page + content + PAGE_NUMBER_SIZE, (uint64_t)children[i].last_key);
        tree_note_cell(page, TREE_INTERIOR_HEADER_SIZE, i, page + content);
    }
    store_u32(page, TREE_AT_RIGHT_CHILD, htobe32(children[count - 1].page));
    return (struct tree_child){page_file_add(pages, page, KIND_INTERIOR, count - 1, page + content),
                               children[count - 1].last_key};
}

uint32_t table_tree_finish(struct table_tree *tree)
{
    if (!tree->batch)
        return 0;
    close_leaf(tree);
    write_batch(tree);

    struct tree_child *level = tree->leaves.items;

    /* Children are shared out evenly, since a parent needs at least two. */
    for (size_t count = tree->leaves.count; count > 1;) {
        size_t parents = (count + MAX_CHILDREN - 1) / MAX_CHILDREN;

        for (size_t i = 0; i < parents; i++) {
            size_t first = count * i / parents;

            level[i] = write_parent(tree->pages, level + first, count * (i + 1) / parents - first);
        }
        count = parents;
    }

    uint32_t root = level[0].page;

    array_free(&tree->leaves);
    free(tree->batch);
    *tree = (struct table_tree){.pages = tree->pages};
    return root;
}

void page_file_finish(struct page_file *pages)
{
    /* Rollback journal for writing and reading, no reserved bytes, the three fixed payload
     * fractions. */
    static const uint8_t versions[] = {1, 1, 0, 64, 32, 32};
    uint8_t page[TREE_PAGE_SIZE] = "SQLite format 3";

    store_u16(page, AT_PAGE_SIZE, htobe16(TREE_PAGE_SIZE));
    memcpy(page + AT_VERSIONS, versions, sizeof(versions));
    store_u32(page, AT_PAGE_COUNT, htobe32(MAX_OF(pages->last_page, 1)));
    store_u32(page, AT_SCHEMA_FORMAT, htobe32(SCHEMA_FORMAT));
    store_u32(page, AT_ENCODING, htobe32(ENCODING_UTF8));
    set_page_header(page + FILE_HEADER_SIZE, KIND_LEAF, 0, TREE_PAGE_SIZE);
    write_pages(pages, 1, page, 1);
}
