#include "client/probe/replay/primer.h"

#include "client/probe/replay/runtime.h"
#include "common/io.h"
#include "common/variables.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#define OBJECT_IN_CANN "tools/msopprof/lib64/empty_kernel_dav-c220-vec.o"

static char *read_object(size_t *size)
{
    const char *home = getenv(VARIABLE_CANN_HOME);
    char path[PATH_MAX];

    snprintf(path, sizeof(path), "%s/" OBJECT_IN_CANN, home ? home : "");
    return home ? io_read_file(AT_FDCWD, path, RUNTIME_MAX_OBJECT_BYTES, size, &(struct error){0})
                : NULL;
}

bool primer_run(void *stream)
{
    char name[] = "EmptyKernel"; /* its address is the stub, so each thread has its own */
    size_t size = 0;
    char *object = read_object(&size);
    void *binary = NULL;
    void *argument = NULL;
    bool ran = object &&
               runtime_register(&(struct runtime_binary){RUNTIME_MAGIC_VECTOR, 0, object, size},
                                &binary) == 0 &&
               runtime_name_stub(binary, name) == 0 &&
               runtime_launch_stub(name, 1, &argument, sizeof(argument), stream) == 0 &&
               runtime_await(stream) == 0;

    if (binary)
        RUNTIME_CALL(rtDevBinaryUnRegister, (void *), binary);
    free(object);
    return ran;
}
