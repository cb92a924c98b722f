/* Builds the b-tree of an index on two integer columns directly, as table_tree.h does a table's. */
#pragma once

#include "client/export/table_tree.h"

struct index_entry {
    int64_t values[2];
    int64_t row; /* the key in the table */
};

/* Sorts the entries, of which there is at least one, and returns the root page. */
uint32_t index_tree_write(struct page_file *pages, struct index_entry *entries, size_t count);
