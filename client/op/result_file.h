/* One file of a kernel's results. It appears whole, by rename, or not at all. */
#pragma once

#include "client/base/stage.h"
#include "common/out_buffer.h"

#define TRACE_FILE_NAME "trace.json"

/* It must not be moved once created. A failure sticks, and result_file_finish reports it. */
struct result_file {
    struct stage stage;
    struct staged_file *staged;
    struct out_buffer out;
};

struct out_buffer *result_file_create(struct result_file *file, const char *directory,
                                      const char *name_format, ...) PRINTF_LIKE(3);

/* For a large piece: it is not copied into the buffer. Returns 0 or an errno value. */
int result_file_append(struct result_file *file, const void *data, size_t size);

/* Both free the file. */
bool result_file_finish(struct result_file *file, struct error *error);
void result_file_discard(struct result_file *file);

/* Copies what is left of `from` into a dump. Such a file is written in place. */
bool result_copy(int from, const char *directory, const char *name, struct error *error);

enum {
    RESULT_STAMP_SIZE = 32
};

/* "_<YYYYMMDDhhmmssmmm>", which ends the names of CSVs where several launches were taken. */
void result_stamp(char stamp[RESULT_STAMP_SIZE]);
