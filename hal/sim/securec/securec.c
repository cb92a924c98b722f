#include "securec.h"

#include <stdint.h>

static errno_t check_destination(const void *to, size_t room)
{
    if (room == 0 || room > INT32_MAX)
        return ERANGE;
    return to ? EOK : EINVAL;
}

errno_t memset_s(void *to, size_t room, int value, size_t size)
{
    errno_t error = check_destination(to, room);

    if (error != EOK)
        return error;
    memset(to, value, size > room ? room : size);
    return size > room ? ERANGE_AND_RESET : EOK;
}

static errno_t check_source(uintptr_t to, size_t room, uintptr_t from, size_t size)
{
    if (!from)
        return EINVAL_AND_RESET;
    if (size > room)
        return ERANGE_AND_RESET;
    return to != from && (to > from ? to - from : from - to) < size ? EOVERLAP_AND_RESET : EOK;
}

errno_t memcpy_s(void *to, size_t room, const void *from, size_t size)
{
    errno_t error = check_destination(to, room);

    if (error != EOK)
        return error;
    error = check_source((uintptr_t)to, room, (uintptr_t)from, size);
    if (error == EOK)
        memmove(to, from, size);
    else
        memset(to, 0, room);
    return error;
}
