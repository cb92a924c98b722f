#include "client/op/run/restored_launch.h"

#include "client/probe/replay/runtime.h"
#include "common/bytes.h"
#include "common/xalloc.h"

#include <stdio.h>
#include <stdlib.h>

static bool cut(struct error *error)
{
    return error_set(error, ERROR_INVALID, SAVED_LAUNCH_FILE " is cut or damaged.");
}

static bool take(FILE *file, void *to, size_t size, struct error *error)
{
    return fread(to, 1, size, file) == size || cut(error);
}

static bool allocate(struct restored_launch *launch, struct saved_allocation was, char **address,
                     struct error *error)
{
    if (!runtime_check(runtime_allocate((void **)address, was.size),
                       "allocate the kernel's memory on the simulator", error))
        return false;
    *array_push(&launch->allocations) = (struct restored_allocation){was, *address};
    return true;
}

static bool fill(char *address, const char *data, size_t size, struct error *error)
{
    return runtime_check(runtime_copy(address, data, size, RUNTIME_HOST_TO_DEVICE),
                         "copy the kernel's memory to the simulator", error);
}

static bool restore_memory(struct restored_launch *launch, FILE *file, struct error *error)
{
    char *piece = xmalloc(SAVED_PIECE_BYTES), *address;
    bool restored = true;

    for (struct saved_allocation was; restored && fread(&was, sizeof(was), 1, file) == 1;) {
        restored = allocate(launch, was, &address, error);
        for (uint64_t at = 0; restored && at < was.size; at += SAVED_PIECE_BYTES) {
            size_t size = MIN_OF(was.size - at, SAVED_PIECE_BYTES);

            restored = take(file, piece, size, error) && fill(address + at, piece, size, error);
        }
    }
    free(piece);
    return restored;
}

/* Nothing says which arguments are pointers, so each word that was an address is taken for one. */
static void relocate(struct restored_launch *launch)
{
    void *sync_address = NULL;

    runtime_sync_address(&sync_address);
    for (size_t at = 0; at + sizeof(uint64_t) <= launch->header.arguments_size;
         at += sizeof(uint64_t)) {
        uint64_t word = load_u64(launch->arguments, at);

        if (word && word == launch->header.sync_address)
            store_u64(launch->arguments, at, (uintptr_t)sync_address);
        array_each (allocation, &launch->allocations)
            if (word - allocation->was.address < allocation->was.size)
                store_u64(launch->arguments, at,
                          (uintptr_t)allocation->address + (word - allocation->was.address));
    }
}

/* What the arguments carry within themselves is read from a copy of them on the device. */
static bool point_inwards(struct restored_launch *launch, const struct inner_pointer *pointers,
                          struct error *error)
{
    size_t size = launch->header.arguments_size;
    char *copy;

    if (!launch->header.inner_pointer_count)
        return true;
    if (!allocate(launch, (struct saved_allocation){.size = size}, &copy, error))
        return false;
    for (size_t i = 0; i < launch->header.inner_pointer_count; i++) {
        if (pointers[i].pointer_at + sizeof(uint64_t) > size)
            return cut(error);
        store_u64(launch->arguments, pointers[i].pointer_at, (uintptr_t)copy + pointers[i].data_at);
    }
    return fill(copy, launch->arguments, size, error);
}

static bool restore(struct restored_launch *launch, FILE *file, struct error *error)
{
    const struct saved_launch_header *header = &launch->header;
    struct inner_pointer *pointers = xcalloc(header->inner_pointer_count + 1, sizeof(*pointers));

    launch->name = xcalloc((size_t)header->name_size + 1, 1);
    launch->arguments = xmalloc((size_t)header->arguments_size + 1);

    bool restored = take(file, launch->name, header->name_size, error) &&
                    take(file, launch->arguments, header->arguments_size, error) &&
                    take(file, pointers, header->inner_pointer_count * sizeof(*pointers), error) &&
                    restore_memory(launch, file, error);

    if (restored)
        relocate(launch);
    restored = restored && point_inwards(launch, pointers, error);
    free(pointers);
    return restored;
}

bool restored_launch_read(struct restored_launch *launch, const char *dump, struct error *error)
{
    char *path = xasprintf("%s/" SAVED_LAUNCH_FILE, dump);
    FILE *file = fopen(path, "re");

    *launch = (struct restored_launch){0};

    bool restored = (file || error_errno(error, "Cannot open %s", path)) &&
                    take(file, &launch->header, sizeof(launch->header), error) &&
                    restore(launch, file, error);

    if (file)
        fclose(file);
    free(path);
    return restored;
}

void restored_launch_free(struct restored_launch *launch)
{
    array_each (allocation, &launch->allocations)
        runtime_free(allocation->address);
    array_free(&launch->allocations);
    free(launch->arguments);
    free(launch->name);
}
