#include "client/probe/dictionary.h"

#include "client/probe/recorder.h"
#include "client/probe/rings.h"
#include "client/probe/session.h"
#include "common/ascend/profapi_abi.h"
#include "common/error.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    FIRST_BUCKET_COUNT = 1024,
    RECENT_COUNT = 1024,
};

/* `key` and `text` together are the record's payload. A NUL follows it. */
struct entry {
    struct entry *next_added;
    struct entry *next_in_bucket;
    enum record_kind kind;
    uint32_t length;
    uint64_t key;
    char text[];
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct entry *first;
static struct entry **end = &first;
static struct entry **unsent = &first;
static uint32_t sent_in_generation;
static struct entry **buckets;
static size_t bucket_count;
static size_t entry_count;
/* Read without the lock, which is safe since an entry is never changed or freed. */
static const struct entry *_Atomic recent[RECENT_COUNT];

static size_t spread(uint64_t key)
{
    return key * UINT64_C(0x9e3779b97f4a7c15) >> 32;
}

static struct entry **bucket_of(uint64_t key)
{
    return &buckets[spread(key) & (bucket_count - 1)];
}

static void insert(struct entry *entry)
{
    entry->next_in_bucket = *bucket_of(entry->key);
    *bucket_of(entry->key) = entry;
}

/* Without memory for more buckets, the chains only grow longer. */
static void grow(void)
{
    size_t count = MAX_OF(bucket_count * 2, FIRST_BUCKET_COUNT);
    struct entry **grown = calloc(count, sizeof(struct entry *));

    if (!grown)
        return;
    free(buckets);
    buckets = grown;
    bucket_count = count;
    for (struct entry *entry = first; entry; entry = entry->next_added)
        insert(entry);
}

/* The newest under the key. */
static const struct entry *find(enum record_kind kind, uint64_t key)
{
    const struct entry *entry = buckets ? *bucket_of(key) : NULL;

    while (entry && (entry->key != key || entry->kind != kind))
        entry = entry->next_in_bucket;
    return entry;
}

static const struct entry *find_recent(enum record_kind kind, uint64_t key)
{
    const struct entry *entry =
        atomic_load_explicit(&recent[spread(key) % RECENT_COUNT], memory_order_acquire);

    return entry && entry->key == key && entry->kind == kind ? entry : NULL;
}

static void make_recent(const struct entry *entry)
{
    if (entry)
        recent[spread(entry->key) % RECENT_COUNT] = entry;
}

static bool holds(const struct entry *entry, const char *text, size_t length)
{
    return entry && entry->length == length && memcmp(entry->text, text, length) == 0;
}

static void send_unsent(void)
{
    uint32_t generation = rings_generation();

    if (generation != sent_in_generation)
        unsent = &first;
    sent_in_generation = generation;
    while (generation && *unsent &&
           recorder_append((*unsent)->kind, RECORD_VITAL, &(*unsent)->key,
                           sizeof(uint64_t) + (*unsent)->length))
        unsent = &(*unsent)->next_added;
}

static void add(enum record_kind kind, uint64_t key, const char *text, size_t length)
{
    if (entry_count >= bucket_count)
        grow();

    struct entry *entry = buckets ? malloc(sizeof(*entry) + length + 1) : NULL;
    if (!entry)
        return;
    *entry = (struct entry){.kind = kind, .length = (uint32_t)length, .key = key};
    memcpy(entry->text, text, length);
    entry->text[length] = '\0';
    insert(entry);
    make_recent(entry);
    entry_count++;
    *end = entry;
    end = &entry->next_added;
    send_unsent();
}

void dictionary_lock(void)
{
    pthread_mutex_lock(&lock);
}

void dictionary_unlock(void)
{
    pthread_mutex_unlock(&lock);
}

/* A text whose hash is taken gets the next free id. */
static uint64_t intern(enum record_kind kind, const char *text, size_t length)
{
    uint64_t id = profapi_hash(text, length);
    const struct entry *entry;

    if (holds(find_recent(kind, id), text, length))
        return id;
    session_watch_forks();
    dictionary_lock();
    while ((entry = find(kind, id)) && !holds(entry, text, length))
        id++;
    if (!entry)
        add(kind, id, text, length);
    make_recent(entry);
    dictionary_unlock();
    return id;
}

uint64_t recorder_intern(const char *text, size_t length)
{
    if (length > RECORD_MAX_TEXT)
        recorder_note("A name or marker was cut to the limit of 64 KiB.");
    return intern(RECORD_STRING, text, MIN_OF(length, RECORD_MAX_TEXT));
}

void recorder_note(const char *format, ...)
{
    char text[ERROR_TEXT_SIZE];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(text, sizeof(text), format, arguments);
    va_end(arguments);
    intern(RECORD_NOTE, text, strlen(text));
}

void dictionary_add_type(uint32_t level, uint32_t type, const char *name, size_t length)
{
    uint64_t key = record_type_key(level, type);

    length = MIN_OF(length, RECORD_MAX_TEXT);
    session_watch_forks();
    dictionary_lock();
    if (!holds(find(RECORD_TYPE_NAME, key), name, length))
        add(RECORD_TYPE_NAME, key, name, length);
    dictionary_unlock();
}

const char *dictionary_find(enum record_kind kind, uint64_t key)
{
    const struct entry *entry = find_recent(kind, key);

    if (!entry) {
        dictionary_lock();
        make_recent(entry = find(kind, key));
        dictionary_unlock();
    }
    return entry ? entry->text : NULL;
}

void dictionary_flush(void)
{
    dictionary_lock();
    send_unsent();
    dictionary_unlock();
}
