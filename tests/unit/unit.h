/* Suites register themselves, so that a new test file needs no edit elsewhere. */
#pragma once

#include <check.h>
#include <stddef.h>

void unit_register(const char *name, const TTest *const *tests, size_t count);

/* Ends a test file: UNIT_SUITE(text, escapes_controls, parses_numbers) */
#define UNIT_SUITE(name, ...)                                                                      \
    __attribute__((constructor)) static void register_##name(void)                                 \
    {                                                                                              \
        const TTest *const tests[] = {__VA_ARGS__};                                                \
        unit_register(#name, tests, sizeof(tests) / sizeof(const TTest *));                        \
    }
