/* The names that host records refer to by hash, or by level and type. */
#pragma once

#include "client/base/map.h"
#include "client/base/pool.h"
#include "client/parse/directory.h"

struct dictionary {
    struct pool *strings;
    struct map hashes;
    struct map types;
    uint64_t unknown; /* names that were asked for and are not there */
};

/* Names go into `strings`, which must outlive the dictionary. */
void dictionary_read(struct dictionary *dictionary, const struct directory *host,
                     struct pool *strings);
/* Adds a finding for the missing names. Call it when every decoder has asked for its own. */
void dictionary_report_unknown(const struct dictionary *dictionary, const struct directory *host);
void dictionary_free(struct dictionary *dictionary);

string_id dictionary_add_unknown(struct dictionary *dictionary, struct map *map, uint64_t key,
                                 uint64_t shown);

/* These two give a name that is missing as its decimal number, and so may add to the pool. */
static inline string_id dictionary_name(struct dictionary *dictionary, uint64_t hash)
{
    string_id id = map_get(&dictionary->hashes, hash);

    return id != NO_ROW ? id : dictionary_add_unknown(dictionary, &dictionary->hashes, hash, hash);
}

static inline string_id dictionary_type(struct dictionary *dictionary, uint32_t level,
                                        uint32_t type)
{
    uint64_t key = map_key(level, type);
    string_id id = map_get(&dictionary->types, key);

    return id != NO_ROW ? id : dictionary_add_unknown(dictionary, &dictionary->types, key, type);
}

/* Changes nothing; NO_ROW for a hash that is not known. */
static inline string_id dictionary_find(const struct dictionary *dictionary, uint64_t hash)
{
    return map_get(&dictionary->hashes, hash);
}
