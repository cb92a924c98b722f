#include "client/probe/replay/argument_lists.h"

#include "client/probe/replay/handles.h"
#include "client/probe/replay/hook.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum {
    ALIGNMENT = 8
};

struct parameter {
    const void *handle;
    void *value;        /* our copy; NULL for a placeholder */
    const void *buffer; /* a placeholder's, which the application fills later */
    size_t size;
};

struct list {
    const void *handle;
    struct parameter *parameters;
    size_t count;
    bool incomplete;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *lists;

static void reset_lock(void)
{
    pthread_mutex_init(&lock, NULL);
}

__attribute__((constructor)) static void watch_forks(void)
{
    pthread_atfork(NULL, NULL, reset_lock);
}

/* Only the search is locked: one list is built and launched by one thread at a time. */
static struct list *find(const void *handle)
{
    pthread_mutex_lock(&lock);
    struct list *list = handles_find(&lists, handle);
    pthread_mutex_unlock(&lock);
    return list;
}

static void begin_list(const void *handle)
{
    struct list *list = find(handle);

    if (list) {
        while (list->count)
            free(list->parameters[--list->count].value);
        list->incomplete = false;
    } else if (getenv(SAVED_LAUNCH_VARIABLE) && (list = calloc(1, sizeof(*list)))) {
        list->handle = handle;
        pthread_mutex_lock(&lock);
        if (!tsearch(list, &lists, handles_compare))
            free(list);
        pthread_mutex_unlock(&lock);
    }
}

static struct parameter *find_parameter(struct list *list, const void *handle)
{
    for (size_t i = 0; i < list->count; i++)
        if (list->parameters[i].handle == handle)
            return &list->parameters[i];

    struct parameter *more = reallocarray(list->parameters, list->count + 1, sizeof(*more));

    if (!more)
        return NULL;
    list->parameters = more;
    more[list->count] = (struct parameter){.handle = handle};
    return &more[list->count++];
}

/* With `value`, a parameter's bytes; else a placeholder, and its buffer once it has one. */
static void set_parameter(const void *list_handle, const void *handle, const void *value,
                          const void *buffer, size_t size)
{
    struct list *list = find(list_handle);
    struct parameter *parameter = list ? find_parameter(list, handle) : NULL;
    void *copy = parameter && value ? malloc(size + 1) : NULL;

    if (list && (!parameter || (value && !copy)))
        list->incomplete = true;
    if (!parameter)
        return;
    free(parameter->value);
    *parameter = (struct parameter){handle, copy ? memcpy(copy, value, size) : NULL, buffer, size};
}

static size_t aligned(size_t size)
{
    return (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
}

static size_t slot_size(const struct parameter *parameter)
{
    return parameter->value ? aligned(parameter->size) : sizeof(uint64_t);
}

bool argument_lists_flatten(const void *handle, struct flat_arguments *flat)
{
    const struct list *list = find(handle);
    size_t at = 0, data_at = 0, size = 0;

    if (!list || list->incomplete)
        return false;
    for (size_t i = 0; i < list->count; i++) {
        data_at += slot_size(&list->parameters[i]);
        size += list->parameters[i].buffer ? aligned(list->parameters[i].size) : 0;
    }
    size += data_at;
    *flat = (struct flat_arguments){calloc(size + 1, 1), size,
                                    calloc(list->count + 1, sizeof(*flat->pointers)), 0};
    for (size_t i = 0; flat->bytes && flat->pointers && i < list->count; i++) {
        const struct parameter *parameter = &list->parameters[i];

        if (parameter->value) {
            memcpy(flat->bytes + at, parameter->value, parameter->size);
        } else if (parameter->buffer) {
            memcpy(flat->bytes + data_at, parameter->buffer, parameter->size);
            flat->pointers[flat->pointer_count++] =
                (struct inner_pointer){(uint32_t)at, (uint32_t)data_at};
            data_at += aligned(parameter->size);
        }
        at += slot_size(parameter);
    }
    return flat->bytes && flat->pointers;
}

/* clang-format off */
BOTH_LAYERS(HOOK_AFTER, aclrtKernelArgsInit, (void *function, void **made), (function, made),
            begin_list(*made))
BOTH_LAYERS(HOOK_AFTER, aclrtKernelArgsInitByUserMem,
            (void *function, void *list, void *memory, size_t size), (function, list, memory, size),
            begin_list(list))
BOTH_LAYERS(HOOK_AFTER, aclrtKernelArgsAppend, (void *list, void *value, size_t size, void **made),
            (list, value, size, made), set_parameter(list, *made, value, NULL, size))
BOTH_LAYERS(HOOK_AFTER, aclrtKernelArgsParaUpdate,
            (void *list, void *parameter, void *value, size_t size), (list, parameter, value, size),
            set_parameter(list, parameter, value, NULL, size))
BOTH_LAYERS(HOOK_AFTER, aclrtKernelArgsAppendPlaceHolder, (void *list, void **made), (list, made),
            set_parameter(list, *made, NULL, NULL, 0))
BOTH_LAYERS(HOOK_AFTER, aclrtKernelArgsGetPlaceHolderBuffer,
            (void *list, void *parameter, size_t size, void **made), (list, parameter, size, made),
            set_parameter(list, parameter, NULL, *made, size))
/* clang-format on */
