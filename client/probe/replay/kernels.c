#include "client/probe/replay/kernels.h"

#include "client/probe/replay/handles.h"
#include "client/probe/replay/runtime.h"
#include "common/io.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum {
    NAME_SIZE = 4096,
    ATTRIBUTE_KERNEL_TYPE = 1,
    KERNEL_TYPE_AI_CPU = 100,
};

struct binary {
    char *data;
    size_t size;
    unsigned uses;
};

/* A binary's handle, or a function's. */
struct known {
    const void *handle;
    struct binary *binary;
    char *name;
    bool on_cpu;
};

/* Binaries are registered before constructors have run, so all of this is ready as it is. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *binaries;
static void *functions;

static void take_lock(void)
{
    pthread_mutex_lock(&lock);
}

static void give_lock(void)
{
    pthread_mutex_unlock(&lock);
}

__attribute__((constructor)) static void watch_forks(void)
{
    pthread_atfork(take_lock, give_lock, give_lock);
}

static struct binary *use(const struct known *entry)
{
    if (entry && entry->binary)
        entry->binary->uses++;
    return entry ? entry->binary : NULL;
}

static void release(struct binary *binary)
{
    if (binary && --binary->uses == 0) {
        free(binary->data);
        free(binary);
    }
}

static void drop(void **tree, const void *handle)
{
    struct known *entry = handles_find(tree, handle);

    if (!entry)
        return;
    tdelete(entry, tree, handles_compare);
    release(entry->binary);
    free(entry->name);
    free(entry);
}

/* Takes over what `entry` holds. A handle that the runtime reuses replaces the old one. */
static void put(void **tree, struct known entry)
{
    struct known *kept = malloc(sizeof(*kept));

    drop(tree, entry.handle);
    if (kept)
        *kept = entry;
    if (!kept || !tsearch(kept, tree, handles_compare)) {
        release(entry.binary);
        free(entry.name);
        free(kept);
    }
}

static struct object object_of(const struct binary *binary)
{
    return binary ? (struct object){binary->data, binary->size} : (struct object){0};
}

static void adopt_binary(const void *handle, char *data, size_t size)
{
    struct binary *binary =
        object_is_elf((struct object){data, size}) ? malloc(sizeof(*binary)) : NULL;

    if (binary)
        *binary = (struct binary){data, size, 1};
    else
        free(data);
    take_lock();
    put(&binaries, (struct known){.handle = handle, .binary = binary});
    give_lock();
}

void kernels_add_binary(const void *handle, const void *data, size_t size)
{
    char *copy = object_is_elf((struct object){data, size}) ? malloc(size) : NULL;

    adopt_binary(handle, copy ? memcpy(copy, data, size) : NULL, size);
}

void kernels_add_binary_file(const void *handle, const char *path)
{
    size_t size = 0;
    char *data = io_read_file(AT_FDCWD, path, RUNTIME_MAX_OBJECT_BYTES, &size, &(struct error){0});

    adopt_binary(handle, data, size);
}

void kernels_add_binary_as(const void *handle, const void *earlier_handle)
{
    take_lock();
    put(&binaries,
        (struct known){.handle = handle, .binary = use(handles_find(&binaries, earlier_handle))});
    give_lock();
}

void kernels_remove_binary(const void *handle)
{
    take_lock();
    drop(&binaries, handle);
    give_lock();
}

static char *name_by_tiling_key(const struct binary *binary, uint64_t key)
{
    struct object_symbol symbol;

    return object_find_tiling_key(object_of(binary), key, &symbol) ? strdup(symbol.name) : NULL;
}

void kernels_add_function(const void *handle, const void *binary, const char *name, uint64_t entry,
                          bool on_cpu)
{
    take_lock();
    struct binary *owner = use(handles_find(&binaries, binary));
    put(&functions, (struct known){handle, owner,
                                   name ? strdup(name) : name_by_tiling_key(owner, entry), on_cpu});
    give_lock();
}

/* For functions that were made by calls that we do not see, and for what no call says. */
static void ask_runtime(struct kernel *kernel, const void *function)
{
    char name[NAME_SIZE] = "";
    int64_t type = 0;

    if (!kernel->name && RUNTIME_CALL(aclrtGetFunctionName, (const void *, uint32_t, char *),
                                      function, sizeof(name) - 1, name) == 0)
        kernel->name = strdup(name);
    if (RUNTIME_CALL(aclrtGetFunctionAttribute, (const void *, int, int64_t *), function,
                     ATTRIBUTE_KERNEL_TYPE, &type) == 0)
        kernel->on_cpu |= type == KERNEL_TYPE_AI_CPU;
}

struct kernel kernels_find(struct kernel_key key)
{
    bool by_key = key.kind == KERNEL_BY_TILING_KEY;

    take_lock();
    const struct known *entry = handles_find(by_key ? &binaries : &functions, key.handle);
    struct kernel kernel = {.name = entry && entry->name ? strdup(entry->name) : NULL,
                            .on_cpu = entry && entry->on_cpu,
                            .binary = use(entry)};
    give_lock();

    kernel.object = object_of(kernel.binary);
    if (by_key && !kernel.name)
        kernel.name = name_by_tiling_key(kernel.binary, key.tiling_key);
    if (key.kind == KERNEL_BY_FUNCTION && !kernel.on_cpu)
        ask_runtime(&kernel, key.handle);
    if (!kernel.name)
        kernel.name = strdup("unnamed_kernel");
    return kernel;
}

void kernels_release(struct kernel *kernel)
{
    take_lock();
    release(kernel->binary);
    give_lock();
    free(kernel->name);
    *kernel = (struct kernel){0};
}

static uint64_t function_address(struct kernel_key key)
{
    struct {
        uint8_t count;
        struct {
            void *address;
            uint64_t rest;
        } halves[2];
    } detail = {0};
    void *cube = NULL;
    void *vector = NULL;
    bool by_key = key.kind == KERNEL_BY_TILING_KEY;

    if (key.kind == KERNEL_BY_FUNCTION)
        RUNTIME_CALL(aclrtGetFunctionAddr, (const void *, void **, void **), key.handle, &cube,
                     &vector);
    else if (RUNTIME_CALL(rtKernelGetAddrAndPrefCntV2,
                          (const void *, uint64_t, const void *, uint32_t, void *),
                          by_key ? key.handle : NULL, key.tiling_key, by_key ? NULL : key.handle,
                          by_key, &detail) == 0)
        cube = detail.halves[0].address;
    return (uintptr_t)(cube ? cube : vector);
}

uint64_t kernels_start_pc(const struct kernel *kernel, struct kernel_key key)
{
    struct object_symbol symbol;
    uint64_t address = function_address(key);

    return address && object_find_kernel(kernel->object, kernel->name, &symbol)
               ? address - symbol.address
               : 0;
}
