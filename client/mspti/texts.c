#include "client/mspti/texts.h"

#include "client/probe/keyed.h"
#include "common/ascend/profapi_abi.h"
#include "common/log.h"
#include "common/record.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#define MOST_BYTES (256 * MIB)

struct text {
    struct keyed_item item;
    size_t length;
    char bytes[];
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct keyed texts;
static size_t kept_bytes;

static struct text *add(uint64_t hash, const char *bytes, size_t length)
{
    size_t size = sizeof(struct text) + length + 1;
    struct text *text = kept_bytes + size <= MOST_BYTES ? calloc(1, size) : NULL;

    if (!text)
        return NULL;
    *text = (struct text){{.key = hash}, length};
    memcpy(text->bytes, bytes, length);
    if (!keyed_add(&texts, &text->item)) {
        free(text);
        return NULL;
    }
    kept_bytes += size;
    return text;
}

const char *texts_keep(const char *text)
{
    static atomic_bool told;
    size_t length = strnlen(text, RECORD_MAX_TEXT);
    uint64_t hash = profapi_hash(text, length);

    if (text[length] && !atomic_exchange(&told, true))
        log_warning("A marker was cut to the limit of 64 KiB.");
    pthread_mutex_lock(&lock);
    struct text *kept = keyed_find(&texts, hash);
    while (kept && (kept->length != length || memcmp(kept->bytes, text, length) != 0))
        kept = keyed_next(&kept->item);
    if (!kept)
        kept = add(hash, text, length);
    pthread_mutex_unlock(&lock);
    return kept ? kept->bytes : NULL;
}

void texts_forget(void)
{
    pthread_mutex_init(&lock, NULL);
    texts = (struct keyed){0};
}
