/*
 * Allocation that ends the process with a message when memory runs out. For msprof only: profd
 * fails the one request, and the libraries never end an application.
 */
#pragma once

#include "common/macros.h"

#include <stdarg.h>
#include <stddef.h>

#define XALLOC __attribute__((returns_nonnull, warn_unused_result))

/* Passes on what some other function allocated. */
void *xcheck(void *memory) __attribute__((returns_nonnull));

XALLOC void *xmalloc(size_t size);
XALLOC void *xcalloc(size_t count, size_t size);
XALLOC void *xreallocarray(void *memory, size_t count, size_t size);
XALLOC char *xstrdup(const char *text);
XALLOC char *xstrndup(const char *text, size_t length);
XALLOC char *xasprintf(const char *format, ...) PRINTF_LIKE(1);
XALLOC char *xvasprintf(const char *format, va_list arguments)
    __attribute__((format(printf, 1, 0)));
