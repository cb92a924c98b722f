#include "client/parse/dictionary.h"

#include "client/parse/stream.h"
#include "common/text.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>

static const struct finding_kind bad_line = {"bad_dictionary_line", "dictionary lines",
                                             "skipped as cut or malformed", true};
static const struct finding_kind unknown_names = {
    "missing_name", "names", "shown as numbers, since no dictionary has them", true};

struct dictionary_file {
    struct pool *strings;
    struct map *map;
    bool two_part_keys; /* <level>_<type> */
};

/* Gives what follows the key and its colon, or NULL if the line does not begin with a key. */
static char *take_key(const struct dictionary_file *file, char *line, uint64_t *key)
{
    if (!isdigit((unsigned char)*line))
        return NULL;
    *key = strtoull(line, &line, 10);
    if (file->two_part_keys) {
        if (line[0] != '_' || !isdigit((unsigned char)line[1]))
            return NULL;
        *key = map_key((uint32_t)*key, (uint32_t)strtoull(line + 1, &line, 10));
    }
    return *line == ':' ? line + 1 : NULL;
}

/* A name may hold line breaks, so an entry runs up to the next line that begins with a key. */
static char *entry_end(const struct dictionary_file *file, char *at, char *end)
{
    uint64_t key;

    do {
        at = memchr(at, '\n', (size_t)(end - at));
        at = at ? at + 1 : end;
    } while (at < end && !take_key(file, at, &key));
    return at;
}

static void read_slice(void *context, char *text, size_t size, const struct slice_cursor *cursor)
{
    const struct dictionary_file *file = context;
    char *end = text + size;
    uint64_t skipped = 0, key;

    text += text_bom_length(text);
    for (char *next; text < end; text = next) {
        char *name = take_key(file, text, &key);
        char *stop = next = entry_end(file, text, end);

        if (!name || (cursor->cut && stop[-1] != '\n')) {
            skipped += !isspace((unsigned char)*text);
            continue;
        }
        while (stop > name && (stop[-1] == '\n' || stop[-1] == '\r'))
            stop--;
        map_put(file->map, key, pool_add(file->strings, name, (size_t)(stop - name)));
    }
    stream_report(cursor->directory, cursor->stream, &bad_line, skipped);
}

void dictionary_read(struct dictionary *dictionary, const struct directory *host,
                     struct pool *strings)
{
    struct dictionary_file hashes = {strings, &dictionary->hashes, false};
    struct dictionary_file types = {strings, &dictionary->types, true};

    *dictionary = (struct dictionary){.strings = strings};
    stream_each_slice(host, HASH_DICTIONARY, read_slice, &hashes);
    stream_each_slice(host, TYPE_DICTIONARY, read_slice, &types);
}

string_id dictionary_add_unknown(struct dictionary *dictionary, struct map *map, uint64_t key,
                                 uint64_t shown)
{
    string_id id = pool_format(dictionary->strings, "%" PRIu64, shown);

    map_put(map, key, id);
    /* A hash of 0 stands for no name at all. */
    dictionary->unknown += key != 0;
    return id;
}

void dictionary_report_unknown(const struct dictionary *dictionary, const struct directory *host)
{
    stream_report(host, HASH_DICTIONARY " and type_info_dic", &unknown_names, dictionary->unknown);
}

void dictionary_free(struct dictionary *dictionary)
{
    map_free(&dictionary->hashes);
    map_free(&dictionary->types);
}
