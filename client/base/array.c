#include "client/base/array.h"

#include "common/xalloc.h"

#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define SMALLEST_SIZE ((size_t)256)
#define LARGEST_HEAP_SIZE MIB
#define HUGE_PAGE_SIZE (2 * MIB)
#define DEFAULT_BUDGET (440 * MIB)

static _Atomic size_t budget = DEFAULT_BUDGET;
static _Atomic size_t anonymous_bytes;

static pthread_mutex_t spill_lock = PTHREAD_MUTEX_INITIALIZER;
static char spill_directory[PATH_MAX];

void storage_spill_into(const char *directory)
{
    pthread_mutex_lock(&spill_lock);
    snprintf(spill_directory, sizeof spill_directory, "%s", directory);
    pthread_mutex_unlock(&spill_lock);
}

size_t storage_set_budget(size_t bytes)
{
    return atomic_exchange(&budget, bytes);
}

static int open_spill_file(void)
{
    char path[PATH_MAX + sizeof "/.spill-XXXXXX"];

    pthread_mutex_lock(&spill_lock);
    bool wanted = spill_directory[0] != '\0';
    int fd = open(spill_directory, O_TMPFILE | O_RDWR | O_CLOEXEC, S_IRUSR | S_IWUSR);
    snprintf(path, sizeof path, "%s/.spill-XXXXXX", spill_directory);
    pthread_mutex_unlock(&spill_lock);

    /* Network file systems have no nameless files. */
    if (fd < 0 && wanted && (fd = mkostemp(path, O_CLOEXEC)) >= 0)
        unlink(path);
    return fd;
}

static void *or_null(void *mapping)
{
    return mapping == MAP_FAILED ? NULL : mapping;
}

/* Blocks are taken up front, since a full disk under a mapping is a SIGBUS. */
static bool allocate_blocks(int fd, size_t size)
{
    return posix_fallocate(fd, 0, (off_t)size) == 0;
}

static void *map_file(struct storage *storage)
{
    void *items = NULL;

    storage->fd = open_spill_file();
    if (storage->fd < 0)
        return NULL;
    if (allocate_blocks(storage->fd, storage->size))
        items =
            or_null(mmap(NULL, storage->size, PROT_READ | PROT_WRITE, MAP_SHARED, storage->fd, 0));
    if (!items)
        close(storage->fd);
    return items;
}

static void *map_anonymous(size_t size)
{
    void *items =
        or_null(mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));

    if (items) {
        madvise(items, size, MADV_HUGEPAGE);
        anonymous_bytes += size;
    }
    return items;
}

static bool within_budget(size_t more)
{
    return anonymous_bytes + more <= budget;
}

static void *extend_mapping(struct storage *storage, void *items, size_t size)
{
    bool anonymous = storage->kind == STORAGE_ANONYMOUS;
    size_t more = size - storage->size;

    if (anonymous ? !within_budget(more) : !allocate_blocks(storage->fd, size))
        return NULL;
    items = or_null(mremap(items, storage->size, size, MREMAP_MAYMOVE));
    if (items) {
        anonymous_bytes += anonymous ? more : 0;
        storage->size = size;
    }
    return items;
}

static void *move_to_new_home(struct storage *storage, void *items, size_t size)
{
    struct storage home = {.size = size, .kind = STORAGE_FILE};
    void *moved = within_budget(size) ? NULL : map_file(&home);

    if (!moved) {
        home.kind = STORAGE_ANONYMOUS;
        moved = map_anonymous(size);
    }
    if (!moved) {
        home.kind = STORAGE_HEAP;
        moved = xmalloc(size);
    }
    if (items)
        memcpy(moved, items, storage->size);
    storage_release(storage, items);
    *storage = home;
    return moved;
}

void *storage_grow(struct storage *storage, void *items, size_t count, size_t item_size)
{
    size_t size = storage->size + storage->size / 2 + SMALLEST_SIZE;

    if (count > SIZE_MAX / 2 / item_size)
        abort();
    if (size < count * item_size)
        size = count * item_size;
    if (size <= LARGEST_HEAP_SIZE) {
        storage->size = size;
        return xreallocarray(items, size, 1);
    }
    size = (size + HUGE_PAGE_SIZE - 1) & ~(HUGE_PAGE_SIZE - 1);
    void *extended = storage->kind == STORAGE_HEAP ? NULL : extend_mapping(storage, items, size);
    return extended ? extended : move_to_new_home(storage, items, size);
}

void storage_release(struct storage *storage, void *items)
{
    if (storage->kind == STORAGE_HEAP)
        free(items);
    else
        munmap(items, storage->size);
    if (storage->kind == STORAGE_ANONYMOUS)
        anonymous_bytes -= storage->size;
    if (storage->kind == STORAGE_FILE)
        close(storage->fd);
    *storage = (struct storage){0};
}

int bytes_drain(void *bytes, const void *data, size_t size)
{
    bytes_add(bytes, data, size);
    return 0;
}
