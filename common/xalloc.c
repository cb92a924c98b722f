#include "common/xalloc.h"

#include "common/error.h"
#include "common/log.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void *xcheck(void *memory)
{
    if (!memory) {
        log_error("Out of memory.");
        _exit(EXIT_OTHER);
    }
    return memory;
}

void *xmalloc(size_t size)
{
    return xcheck(malloc(MAX_OF(size, 1)));
}

void *xcalloc(size_t count, size_t size)
{
    return xcheck(calloc(MAX_OF(count, 1), MAX_OF(size, 1)));
}

void *xreallocarray(void *memory, size_t count, size_t size)
{
    return xcheck(reallocarray(memory, MAX_OF(count, 1), MAX_OF(size, 1)));
}

char *xstrdup(const char *text)
{
    return xcheck(strdup(text));
}

char *xstrndup(const char *text, size_t length)
{
    return xcheck(strndup(text, length));
}

char *xvasprintf(const char *format, va_list arguments)
{
    char *text;

    return xcheck(vasprintf(&text, format, arguments) < 0 ? NULL : text);
}

char *xasprintf(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    char *text = xvasprintf(format, arguments);
    va_end(arguments);
    return text;
}
