#include "client/op/result_file.h"

#include "common/clock.h"
#include "common/io.h"
#include "common/xalloc.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

struct out_buffer *result_file_create(struct result_file *file, const char *directory,
                                      const char *name_format, ...)
{
    va_list arguments;

    va_start(arguments, name_format);

    char *name = xvasprintf(name_format, arguments);

    va_end(arguments);
    stage_init(&file->stage, directory);
    file->stage.way_to_less = NULL;
    file->staged = stage_create(&file->stage, OUTPUT_UNDATED, name, "");
    out_init(&file->out, staged_file_append, file->staged);
    free(name);
    return &file->out;
}

int result_file_append(struct result_file *file, const void *data, size_t size)
{
    out_flush(&file->out);
    file->out.drained += size;
    return staged_file_append(file->staged, data, size);
}

bool result_file_finish(struct result_file *file, struct error *error)
{
    out_flush(&file->out);
    staged_file_publish(file->staged, file->stage.directory);

    bool written = stage_check(&file->stage, error);

    result_file_discard(file);
    return written;
}

void result_file_discard(struct result_file *file)
{
    out_finish(&file->out);
    stage_free(&file->stage);
}

bool result_copy(int from, const char *directory, const char *name, struct error *error)
{
    char *path = xasprintf("%s/%s", directory, name);
    int to = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC | O_NOFOLLOW, IO_FILE_MODE);
    bool copied = to >= 0 && io_copy_rest(from, to);

    if (!copied)
        io_close(&to);
    copied = (copied && close(to) == 0) || error_errno(error, "Cannot write %s", path);
    free(path);
    return copied;
}

void result_stamp(char stamp[RESULT_STAMP_SIZE])
{
    struct timespec now = clock_timespec(clock_wall_ns());
    char seconds[CLOCK_STAMP_SIZE];

    clock_format_stamp(now.tv_sec, seconds);
    snprintf(stamp, RESULT_STAMP_SIZE, "_%s%03d", seconds, (int)(now.tv_nsec / NS_PER_MS));
}
