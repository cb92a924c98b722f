/*
 * A function that can fail returns false (or NULL, or -1) and fills the caller's struct error with
 * one line that names the cause and, where there is one, the cure.
 */
#pragma once

#include "common/macros.h"

#include <stdbool.h>

/* The numbers travel in the protocol and never change. */
enum error_code {
    ERROR_NONE = 0,
    ERROR_INVALID = 1, /* bad input */
    ERROR_SYSTEM = 2,
    ERROR_BUSY = 3,
    ERROR_DENIED = 4,
    ERROR_LIMIT = 5,
    ERROR_DEVICE = 6,
    ERROR_PROTOCOL = 7,
    ERROR_NOT_FOUND = 8,
    ERROR_INCOMPLETE = 9,
};

enum exit_status {
    EXIT_SLOWER = 1, /* diff --fail-above */
    EXIT_INCOMPLETE = 65,
    EXIT_BUSY = 75,
    EXIT_DENIED = 77,
    EXIT_SIGNAL_BASE = 128,
    EXIT_OTHER = 255,
};

enum {
    ERROR_TEXT_SIZE = 1536
};

struct error {
    enum error_code code;
    char text[ERROR_TEXT_SIZE];
};

void error_format(struct error *error, enum error_code code, const char *format, ...)
    PRINTF_LIKE(3);
void error_format_errno(struct error *error, const char *format, ...) PRINTF_LIKE(2);

/* Both give false, for `return error_set(...)`. error_errno appends errno's text and keeps errno.
 */
#define error_set(error, code, ...) (error_format(error, code, __VA_ARGS__), (bool)false)
#define error_errno(error, ...) (error_format_errno(error, __VA_ARGS__), (bool)false)

int error_exit_status(enum error_code code);
