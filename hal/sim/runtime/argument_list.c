#include "hal/sim/runtime/argument_list.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define LIST_MAGIC UINT64_C(0x7473696c20677261)

enum {
    MAX_PARAMETERS = 128,
    PARAMETER_ALIGNMENT = 8,
    LISTS_KEPT = 64,
};

struct parameter {
    uint32_t offset;
    uint32_t size;
    bool is_placeholder;
    bool has_buffer;
};

struct list {
    uint64_t magic;
    char *bytes;
    size_t room;
    size_t size;
    bool finalized;
    size_t parameter_count;
    size_t placeholder_count; /* that have their buffers, which come after all parameters */
    struct parameter parameters[MAX_PARAMETERS];
    aclrtPlaceHolderInfo placeholders[MAX_PARAMETERS];
};

static struct list *list_of(aclrtArgsHandle handle)
{
    struct list *list = handle;

    return list && list->magic == LIST_MAGIC ? list : NULL;
}

static struct parameter *parameter_of(struct list *list, aclrtParamHandle handle)
{
    for (size_t i = 0; list && i < list->parameter_count; i++) {
        if (handle == &list->parameters[i])
            return handle;
    }
    return NULL;
}

aclError argument_list_init(aclrtArgsHandle handle, void *memory, size_t size)
{
    if (!handle || !memory)
        return ACL_ERROR_INVALID_PARAM;
    *(struct list *)handle =
        (struct list){LIST_MAGIC, memory, .room = MIN_OF(size, KERNEL_MAX_ARGUMENT_BYTES)};
    return ACL_SUCCESS;
}

aclError argument_list_create(aclrtArgsHandle *handle)
{
    static struct list *kept[LISTS_KEPT];
    static size_t made;

    if (!handle)
        return ACL_ERROR_INVALID_PARAM;
    RUNTIME_LOCKED();
    struct list **slot = &kept[made++ % LISTS_KEPT];
    if (!*slot)
        *slot = malloc(sizeof(**slot) + KERNEL_MAX_ARGUMENT_BYTES);
    *handle = *slot;
    return *slot ? argument_list_init(*slot, *slot + 1, KERNEL_MAX_ARGUMENT_BYTES)
                 : ACL_ERROR_RT_MEMORY_ALLOCATION;
}

aclError argument_list_handle_size(size_t *size)
{
    if (!size)
        return ACL_ERROR_INVALID_PARAM;
    *size = sizeof(struct list);
    return ACL_SUCCESS;
}

/* With room for the padding before each parameter and each buffer. */
aclError argument_list_memory_size(size_t user_size, size_t *size)
{
    if (!size || user_size > KERNEL_MAX_ARGUMENT_BYTES)
        return ACL_ERROR_INVALID_PARAM;
    *size = user_size + 2 * MAX_PARAMETERS * PARAMETER_ALIGNMENT;
    return ACL_SUCCESS;
}

static bool take_room(struct list *list, size_t size, uint32_t *offset)
{
    size_t start = roundup(list->size, PARAMETER_ALIGNMENT);

    if (list->finalized || size == 0 || start > list->room || size > list->room - start)
        return false;
    memset(list->bytes + list->size, 0, start + size - list->size);
    list->size = start + size;
    *offset = (uint32_t)start;
    return true;
}

aclError argument_list_append(aclrtArgsHandle handle, const void *value, size_t size,
                              aclrtParamHandle *parameter)
{
    struct list *list = list_of(handle);
    uint32_t offset;

    if (!list || !value || !parameter || list->parameter_count == MAX_PARAMETERS ||
        list->placeholder_count > 0 || !take_room(list, size, &offset))
        return ACL_ERROR_RT_PARAM_INVALID;
    memcpy(list->bytes + offset, value, size);
    list->parameters[list->parameter_count] = (struct parameter){offset, .size = (uint32_t)size};
    *parameter = &list->parameters[list->parameter_count++];
    return ACL_SUCCESS;
}

aclError argument_list_append_placeholder(aclrtArgsHandle handle, aclrtParamHandle *parameter)
{
    aclError error = argument_list_append(handle, &(uint64_t){0}, sizeof(uint64_t), parameter);

    if (error == ACL_SUCCESS)
        ((struct parameter *)*parameter)->is_placeholder = true;
    return error;
}

aclError argument_list_add_buffer(aclrtArgsHandle handle, aclrtParamHandle parameter, size_t size,
                                  void **buffer)
{
    struct list *list = list_of(handle);
    struct parameter *found = parameter_of(list, parameter);
    uint32_t offset;

    if (!found || !buffer || !found->is_placeholder || found->has_buffer ||
        !take_room(list, size, &offset))
        return ACL_ERROR_RT_PARAM_INVALID;
    found->has_buffer = true;
    list->placeholders[list->placeholder_count++] = (aclrtPlaceHolderInfo){found->offset, offset};
    *buffer = list->bytes + offset;
    return ACL_SUCCESS;
}

aclError argument_list_update(aclrtArgsHandle handle, aclrtParamHandle parameter, const void *value,
                              size_t size)
{
    struct list *list = list_of(handle);
    const struct parameter *found = parameter_of(list, parameter);

    if (!found || !value || found->is_placeholder || size != found->size)
        return ACL_ERROR_RT_PARAM_INVALID;
    memcpy(list->bytes + found->offset, value, size);
    list->finalized = false;
    return ACL_SUCCESS;
}

aclError argument_list_finalize(aclrtArgsHandle handle)
{
    struct list *list = list_of(handle);

    if (!list)
        return ACL_ERROR_RT_PARAM_INVALID;
    list->finalized = true;
    return ACL_SUCCESS;
}

aclError argument_list_read(aclrtArgsHandle handle, struct kernel_arguments *arguments)
{
    const struct list *list = list_of(handle);

    if (!list || !list->finalized)
        return ACL_ERROR_RT_PARAM_INVALID;
    *arguments = (struct kernel_arguments){list->bytes, list->size, list->placeholders,
                                           list->placeholder_count, NULL};
    return ACL_SUCCESS;
}
