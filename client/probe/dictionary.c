#include "client/probe/dictionary.h"

#include "client/probe/keyed.h"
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
    RECENT_COUNT = 1024
};

/* `key` repeats the item's, since with `text` it is the record's payload. A NUL follows that. */
struct entry {
    struct keyed_item item;
    struct entry *next_added;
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
static struct keyed entries; /* all but type names that have been replaced */
/* Read without the lock, which is safe since an entry is never changed or freed. */
static const struct entry *_Atomic recent[RECENT_COUNT];

static struct entry *find(enum record_kind kind, uint64_t key)
{
    struct entry *entry = keyed_find(&entries, key);

    while (entry && entry->kind != kind)
        entry = keyed_next(&entry->item);
    return entry;
}

static const struct entry *find_recent(enum record_kind kind, uint64_t key)
{
    const struct entry *entry =
        atomic_load_explicit(&recent[keyed_spread(key) % RECENT_COUNT], memory_order_acquire);

    return entry && entry->key == key && entry->kind == kind ? entry : NULL;
}

static void make_recent(const struct entry *entry)
{
    if (entry)
        recent[keyed_spread(entry->key) % RECENT_COUNT] = entry;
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
    struct entry *entry = malloc(sizeof(*entry) + length + 1);

    if (!entry)
        return;
    *entry = (struct entry){{.key = key}, .kind = kind, .length = (uint32_t)length, .key = key};
    memcpy(entry->text, text, length);
    entry->text[length] = '\0';
    if (!keyed_add(&entries, &entry->item)) {
        free(entry);
        return;
    }
    make_recent(entry);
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
    struct entry *known = find(RECORD_TYPE_NAME, key);
    if (!holds(known, name, length)) {
        if (known)
            keyed_remove(&entries, &known->item);
        add(RECORD_TYPE_NAME, key, name, length);
    }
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
