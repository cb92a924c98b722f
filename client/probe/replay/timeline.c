#include "client/probe/replay/timeline.h"

#include "client/probe/replay/argument_lists.h"
#include "client/probe/replay/runtime.h"
#include "common/ascend/op_dump.h"
#include "common/bytes.h"
#include "common/io.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static bool holds(const struct allocation *allocation, uint64_t address)
{
    return address - (uintptr_t)allocation->address < allocation->size;
}

static bool no_memory(struct error *error)
{
    return error_set(error, ERROR_SYSTEM, "No memory is left to save its arguments.");
}

static bool copy_bytes(const struct measurement *measurement, struct flat_arguments *flat,
                       struct error *error)
{
    const struct launch *launch = measurement->launch;
    bool on_device = launch->block && launch->block->is_on_device;

    for (size_t i = 0; i < measurement->snapshot.count; i++)
        on_device |= holds(&measurement->snapshot.items[i], (uintptr_t)launch->arguments);
    flat->size = launch->arguments_size;
    if (!(flat->bytes = malloc(flat->size + 1)))
        return no_memory(error);
    if (on_device)
        return runtime_check(
            runtime_copy(flat->bytes, launch->arguments, flat->size, RUNTIME_DEVICE_TO_HOST),
            "fetch its arguments", error);
    memcpy(flat->bytes, launch->arguments, flat->size);
    return true;
}

static bool flatten(const struct measurement *measurement, struct flat_arguments *flat,
                    struct error *error)
{
    const struct launch *launch = measurement->launch;
    const struct runtime_arguments *block = launch->block;
    const void *pointers = block ? block->host_inputs : launch->inner_pointers;
    size_t count = block ? block->host_input_count : launch->inner_pointer_count;

    if (!launch->arguments)
        return argument_lists_flatten(launch->argument_list, flat) ||
               error_set(error, ERROR_INVALID, "Its launch call does not show its arguments.");
    if (!(flat->pointers = calloc(count + 1, sizeof(*flat->pointers))))
        return no_memory(error);
    if (pointers && count) {
        memcpy(flat->pointers, pointers, count * sizeof(*flat->pointers));
        flat->pointer_count = count;
    }
    if (block && block->has_tiling)
        flat->pointers[flat->pointer_count++] =
            (struct inner_pointer){block->tiling_pointer_at, block->tiling_at};
    return copy_bytes(measurement, flat, error);
}

static bool put(int fd, const void *data, size_t size, struct error *error)
{
    return io_write_all(fd, data, size) || error_errno(error, "Cannot write " SAVED_LAUNCH_FILE);
}

static bool is_pointed_into(const struct allocation *allocation, const struct flat_arguments *flat)
{
    for (size_t at = 0; at + sizeof(uint64_t) <= flat->size; at += sizeof(uint64_t))
        if (holds(allocation, load_u64(flat->bytes, at)))
            return true;
    return false;
}

static bool put_allocation(int fd, const struct allocation *allocation, struct error *error)
{
    struct saved_allocation saved = {(uintptr_t)allocation->address, allocation->size};
    char *piece = malloc(SAVED_PIECE_BYTES);
    bool written = (piece || no_memory(error)) && put(fd, &saved, sizeof(saved), error);

    for (size_t at = 0; written && at < allocation->size; at += SAVED_PIECE_BYTES) {
        size_t size = MIN_OF(allocation->size - at, SAVED_PIECE_BYTES);

        written = runtime_check(runtime_copy(piece, (char *)allocation->address + at, size,
                                             RUNTIME_DEVICE_TO_HOST),
                                "fetch its memory", error) &&
                  put(fd, piece, size, error);
    }
    free(piece);
    return written;
}

static bool put_launch(int fd, const struct measurement *measurement,
                       const struct flat_arguments *flat, struct error *error)
{
    const struct launch *launch = measurement->launch;
    const char *name = measurement->tickets->name;
    void *sync_address = NULL;

    runtime_sync_address(&sync_address);

    struct saved_launch_header header = {
        .tiling_key = launch->key.tiling_key,
        .sync_address = (uintptr_t)sync_address,
        .has_tiling_key = launch->key.kind == KERNEL_BY_TILING_KEY,
        .blocks = launch->blocks,
        .name_size = (uint32_t)strlen(name) + 1,
        .arguments_size = (uint32_t)flat->size,
        .inner_pointer_count = flat->pointer_count,
    };
    bool written = put(fd, &header, sizeof(header), error) &&
                   put(fd, name, header.name_size, error) &&
                   put(fd, flat->bytes, flat->size, error) &&
                   put(fd, flat->pointers, flat->pointer_count * sizeof(*flat->pointers), error);

    for (size_t i = 0; written && i < measurement->snapshot.count; i++)
        if (is_pointed_into(&measurement->snapshot.items[i], flat))
            written = put_allocation(fd, &measurement->snapshot.items[i], error);
    return written;
}

static bool save(const struct measurement *measurement, struct error *error)
{
    struct flat_arguments flat = {0};
    char path[PATH_MAX + sizeof(SAVED_LAUNCH_FILE)];

    if (measurement->tickets->fusion != TICKET_ALONE)
        return error_set(error, ERROR_INVALID, "It communicates with other ranks.");
    snprintf(path, sizeof(path), "%s/" OP_DUMP_KERNEL_OBJECT, measurement->tickets->dump);
    if (access(path, F_OK) != 0)
        return error_set(error, ERROR_NOT_FOUND, "It was not loaded from a kernel object.");
    snprintf(path, sizeof(path), "%s/" SAVED_LAUNCH_FILE, measurement->tickets->dump);

    int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC | O_NOFOLLOW, IO_FILE_MODE);
    bool saved = (fd >= 0 || error_errno(error, "Cannot write %s", path)) &&
                 flatten(measurement, &flat, error) && put_launch(fd, measurement, &flat, error);

    io_close(&fd);
    if (!saved)
        unlink(path);
    free(flat.bytes);
    free(flat.pointers);
    return saved;
}

void timeline_save_launch(const struct measurement *measurement)
{
    struct error error;

    if (op_metrics_have(measurement->device->terms.metrics, OP_METRIC_TIMELINE_DETAIL) &&
        !save(measurement, &error))
        device_warn(
            measurement->device, "TimelineDetail is missing for %s. %s%s",
            measurement->tickets->name, error.text,
            measurement->tickets->fusion == TICKET_ALONE ? " Use msprof op simulator for it." : "");
}
