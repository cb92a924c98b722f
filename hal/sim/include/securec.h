/* The bounds-checked calls of CANN's libc_sec that msprof's software device offers. */
#ifndef SECUREC_H
#define SECUREC_H

#include <errno.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

typedef int errno_t;

#define EOK 0
/* After these failures, all of the destination's room has been overwritten. */
#define EINVAL_AND_RESET 150
#define ERANGE_AND_RESET 162
#define EOVERLAP_AND_RESET 182

errno_t memset_s(void *to, size_t room, int value, size_t size);
errno_t memcpy_s(void *to, size_t room, const void *from, size_t size);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
