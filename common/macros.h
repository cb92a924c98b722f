#pragma once

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define MIN_OF(a, b) ((a) < (b) ? (a) : (b))
#define MAX_OF(a, b) ((a) > (b) ? (a) : (b))

#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))
#define EXPORTED __attribute__((visibility("default")))
#define PACKED __attribute__((packed))
#define UNUSED __attribute__((unused))
/* A thread's own variable that a library reaches without a call. */
#define PER_THREAD _Thread_local __attribute__((tls_model("initial-exec")))
#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)

#define PERCENT 100.0

/* 2^64 over the golden ratio: the top bits of a key times this make a good hash. */
#define HASH_SPREAD 0x9e3779b97f4a7c15ULL

#define KIB ((size_t)1 << 10)
#define MIB ((size_t)1 << 20)
