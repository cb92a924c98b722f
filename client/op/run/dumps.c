#include "client/op/run/dumps.h"

#include "client/base/folders.h"
#include "client/op/opprof_directory.h"
#include "common/ascend/op_dump.h"
#include "common/ascend/profapi_abi.h"
#include "common/io.h"
#include "common/path.h"
#include "common/text.h"
#include "common/xalloc.h"

#include <ctype.h>
#include <fcntl.h>
#include <inttypes.h>
#include <libgen.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    KEPT_OF_A_LONG_NAME = 72
};

/* A name that cannot be a directory's gets a hash, so that two such stay apart. */
static char *directory_name(const char *name)
{
    char *safe = xstrdup(name);

    for (char *at = safe; *at; at++) {
        if (!isalnum((unsigned char)*at) && (at == safe || !strchr("-.", *at)))
            *at = '_';
    }
    if (*name && strlen(name) < NAME_MAX && text_equal(safe, name) &&
        !text_equal(name, OPPROF_LIVE_DIRECTORY))
        return safe;
    char *hashed =
        xasprintf("%.*s_%" PRIu64, KEPT_OF_A_LONG_NAME, safe, profapi_hash(name, strlen(name)));
    free(safe);
    return hashed;
}

static void place(struct dump *dump, char *directory)
{
    free(dump->directory);
    free(dump->path);
    dump->directory = directory;
    dump->path = xasprintf("%s/" OP_DUMP_DIRECTORY, directory);
}

static void free_dump(struct dump *dump)
{
    free(dump->directory);
    free(dump->path);
    free(dump->name);
}

struct dump *dumps_add(struct dumps *dumps, uint32_t device, const char *name, uint32_t blocks,
                       struct error *error)
{
    struct dump dump = {
        .name = xstrdup(name), .device = device, .blocks = blocks, .is_taken = true};
    char *kernel = directory_name(name);
    unsigned index = 0;

    array_each (other, &dumps->list)
        index += other->device == device && text_equal(other->name, name);
    place(&dump, xasprintf("%s/device%u/%s/%u", dumps->root, device, kernel, index));
    free(kernel);
    if (path_make_directories(dump.path, IO_DIRECTORY_MODE))
        return memcpy(array_push(&dumps->list), &dump, sizeof(dump));
    error_format_errno(error, "Cannot make %s", dump.path);
    free_dump(&dump);
    return NULL;
}

struct dump *dumps_take_again(struct dumps *dumps, uint32_t device, const char *name,
                              uint32_t blocks)
{
    array_each (dump, &dumps->list) {
        if (!dump->is_taken && dump->device == device && text_equal(dump->name, name)) {
            dump->is_taken = true;
            return dump->blocks == blocks ? dump : NULL;
        }
    }
    return NULL;
}

bool dump_write(const struct dump *dump, const char *file, bool append, const void *data,
                size_t size, struct error *error)
{
    if (!*file || *file == '.' || strchr(file, '/'))
        return error_set(error, ERROR_PROTOCOL, "%s is not a name for a file of a dump.", file);

    char *path = xasprintf("%s/%s", dump->path, file);
    int fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC | O_NOFOLLOW | (append ? O_APPEND : O_TRUNC),
                  IO_FILE_MODE);
    bool written = fd >= 0 && io_write_all(fd, data, size);

    if (!written)
        io_close(&fd);
    if (!written || close(fd) < 0)
        written = error_errno(error, "Cannot write %s", path);
    free(path);
    return written;
}

static void discard(const struct dumps *dumps, struct dump *dump)
{
    folder_remove(dump->directory);
    while (strlen(dirname(dump->directory)) > strlen(dumps->root) && rmdir(dump->directory) == 0)
        continue;
    free_dump(dump);
}

bool dumps_flatten(struct dumps *dumps, struct error *error)
{
    array_each (dump, &dumps->list)
        if (!dump->is_measured)
            discard(dumps, dump);
    array_keep(dump, &dumps->list, dump->is_measured);
    if (dumps->list.count == 0)
        return true;

    const struct dump *first = dumps->list.items;
    array_each (dump, &dumps->list) {
        if (dump->device != first->device)
            return true;
    }
    char *inner = dumps->list.count == 1 ? xstrdup(first->directory)
                                         : xasprintf("%s/device%u", dumps->root, first->device);
    bool lifted = opprof_lift(dumps->root, inner, error);
    array_each (dump, &dumps->list) {
        if (lifted)
            place(dump, xasprintf("%s%s", dumps->root, dump->directory + strlen(inner)));
    }
    free(inner);
    return lifted;
}

void dumps_free(struct dumps *dumps)
{
    array_each (dump, &dumps->list)
        free_dump(dump);
    array_free(&dumps->list);
}
