/*
 * kernel-launcher FILE MODE: the application of --config. It launches each test case through the
 * runtime's own calls, which a simulator has too, and saves the outputs.
 *
 * kernel-launcher DUMP saved MAGIC: the same for the launch that TimelineDetail has saved there.
 */
#include "client/op/run/config.h"
#include "client/op/run/restored_launch.h"
#include "client/probe/replay/runtime.h"
#include "common/ascend/op_dump.h"
#include "common/io.h"
#include "common/log.h"
#include "common/path.h"
#include "common/variables.h"
#include "common/xalloc.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <stdlib.h>

/* Ascend C keeps this much for itself at the start of a workspace. */
#define SYSTEM_WORKSPACE_BYTES (16 * MIB)

enum {
    /* A kernel moves whole blocks of this size, so it may reach past a tensor's end. */
    MOVE_BYTES = 32,
};

struct launcher {
    struct op_config config;
    void *stream;
    void *binary;
    struct restored_launch saved; /* has a name if it takes the place of test cases */
    struct error error;
};

/* A preloaded simulator takes the runtime's place. */
static bool load_runtime(struct error *error)
{
    const char *home = getenv(VARIABLE_CANN_HOME);
    char *installed = xasprintf("%s/lib64/" RUNTIME_LIBRARY, home ? home : "");
    bool loaded = dlsym(RTLD_DEFAULT, "rtStreamCreate") ||
                  dlopen(RUNTIME_LIBRARY, RTLD_LAZY | RTLD_GLOBAL) ||
                  (home && dlopen(installed, RTLD_LAZY | RTLD_GLOBAL));

    free(installed);
    return loaded ||
           error_set(error, ERROR_NOT_FOUND,
                     "Cannot load CANN's runtime: %s. Source CANN's set_env.sh, or add --sim.",
                     dlerror());
}

static bool check(struct launcher *launcher, int32_t status, const char *what, const char *subject)
{
    char *whole = xasprintf("%s %s", what, subject);
    bool fine = runtime_check(status, whole, &launcher->error);

    free(whole);
    return fine;
}

/* The runtime may keep pointing into `object`. */
static bool register_kernel(struct launcher *launcher, const char *object, size_t size)
{
    const struct op_config *config = &launcher->config;
    struct runtime_binary binary = {config->magic, 0, object, size};
    const char *name = config->kernel_name;
    int32_t status = config->has_tiling_key ? RUNTIME_CALL(rtRegisterAllKernel, (void *, void **),
                                                           &binary, &launcher->binary)
                                            : runtime_register(&binary, &launcher->binary);

    return check(launcher, status, "load the kernel_path", config->kernel_path) &&
           (config->has_tiling_key || check(launcher, runtime_name_stub(launcher->binary, name),
                                            "find the kernel_name", name));
}

static char *read_data(struct launcher *launcher, const struct config_argument *argument)
{
    size_t size = 0;
    char *data = io_read_file(AT_FDCWD, argument->path, argument->size, &size, &launcher->error);

    if (!data || size == argument->size)
        return data;
    error_format(&launcher->error, ERROR_INVALID, "%s has changed its size.", argument->path);
    free(data);
    return NULL;
}

static bool fill(struct launcher *launcher, void *address, const void *data, size_t size)
{
    return data && check(launcher, runtime_copy(address, data, size, RUNTIME_HOST_TO_DEVICE),
                         "copy", "an argument to the device");
}

/* A kernel with a tiling key takes the cores' meeting place itself, any other a pointer to it. */
static bool place_argument(struct launcher *launcher, const struct config_argument *argument,
                           void **value, void **memory)
{
    size_t extra = argument->kind == CONFIG_WORKSPACE ? SYSTEM_WORKSPACE_BYTES : 2 * MOVE_BYTES;
    bool is_sync = argument->kind == CONFIG_SYNC_ADDRESS;

    if (is_sync && !check(launcher, runtime_sync_address(value), "get", "the fftsAddr"))
        return false;
    if (argument->size == 0 || (is_sync && launcher->config.has_tiling_key))
        return true;
    if (!check(launcher, runtime_allocate(memory, argument->size + extra), "allocate",
               argument->name ? argument->name : "an argument"))
        return false;

    char *data = argument->path ? read_data(launcher, argument) : NULL;
    bool filled = is_sync ? fill(launcher, *memory, value, sizeof(*value))
                          : !argument->path || fill(launcher, *memory, data, argument->size);
    free(data);
    *value = *memory;
    return filled;
}

static bool launch_block(struct launcher *launcher, struct runtime_arguments *block)
{
    const struct op_config *config = &launcher->config;

    if (config->has_tiling_key)
        return check(launcher,
                     RUNTIME_CALL(rtKernelLaunchWithHandleV2,
                                  (void *, uint64_t, uint32_t, void *, void *, void *, void *),
                                  launcher->binary, config->tiling_key, config->blocks, block, NULL,
                                  launcher->stream, NULL),
                     "launch the tiling_key of", config->kernel_path);
    return check(launcher,
                 runtime_launch_stub(config->kernel_name, config->blocks, block->data, block->size,
                                     launcher->stream),
                 "launch", config->kernel_name);
}

/* The runtime wants the tiling's bytes behind the pointers. The tiling is the last argument. */
static bool launch_by_key(struct launcher *launcher, const struct config_case *test, void **values)
{
    const struct config_argument *last = &test->arguments.items[test->arguments.count - 1];
    size_t pointers = test->arguments.count * sizeof(*values);
    size_t tiling_size = last->kind == CONFIG_TILING ? last->size : 0;
    char *tiling = tiling_size ? read_data(launcher, last) : NULL;

    if (tiling_size && !tiling)
        return false;
    char *bytes = memcpy(xmalloc(pointers + tiling_size), values, pointers);
    struct runtime_arguments block = {.data = bytes,
                                      .size = (uint32_t)(pointers + tiling_size),
                                      .tiling_pointer_at = (uint32_t)(pointers - sizeof(*values)),
                                      .tiling_at = (uint32_t)pointers,
                                      .has_tiling = tiling != NULL};
    if (tiling)
        memcpy(bytes + pointers, tiling, tiling_size);
    bool launched = launch_block(launcher, &block);
    free(bytes);
    free(tiling);
    return launched;
}

static bool launch(struct launcher *launcher, const struct config_case *test, void **values)
{
    struct runtime_arguments block = {.data = values,
                                      .size = (uint32_t)(test->arguments.count * sizeof(*values))};

    return launcher->config.has_tiling_key ? launch_by_key(launcher, test, values)
                                           : launch_block(launcher, &block);
}

static bool save_output(struct launcher *launcher, const struct config_case *test,
                        const struct config_argument *output, const void *memory)
{
    char *directory = xasprintf("%s/%s", launcher->config.output_directory, test->name);
    char *path = xasprintf("%s/%s.bin", directory, output->name);
    char *data = xmalloc(output->size);
    bool saved =
        check(launcher, runtime_copy(data, memory, output->size, RUNTIME_DEVICE_TO_HOST), "fetch",
              output->name) &&
        (path_make_directories(directory, IO_DIRECTORY_MODE) ||
         error_errno(&launcher->error, "Cannot make the output_data_path %s", directory)) &&
        io_replace_file(AT_FDCWD, path, data, output->size, &launcher->error);

    free(data);
    free(path);
    free(directory);
    return saved;
}

static bool run_case(struct launcher *launcher, const struct config_case *test)
{
    const struct config_argument *arguments = test->arguments.items;
    size_t count = test->arguments.count;
    void **values = xcalloc(count, sizeof(*values));
    void **memories = xcalloc(count, sizeof(*memories));
    bool fine = true;

    for (size_t i = 0; fine && i < count; i++)
        fine = place_argument(launcher, &arguments[i], &values[i], &memories[i]);
    fine = fine && launch(launcher, test, values) &&
           check(launcher, runtime_await(launcher->stream), "finish", test->name);
    for (size_t i = 0; i < count; i++) {
        if (fine && arguments[i].kind == CONFIG_OUTPUT)
            fine = save_output(launcher, test, &arguments[i], memories[i]);
        if (memories[i])
            runtime_free(memories[i]);
    }
    free(values);
    free(memories);
    return fine;
}

static bool restore_saved(struct launcher *launcher, const char *dump, const char *magic)
{
    const struct restored_launch *saved = &launcher->saved;
    bool restored = restored_launch_read(&launcher->saved, dump, &launcher->error);

    launcher->config = (struct op_config){
        .kernel_name = saved->name,
        .kernel_path = xasprintf("%s/" OP_DUMP_KERNEL_OBJECT, dump),
        .magic = (uint32_t)strtoul(magic, NULL, 10),
        .blocks = saved->header.blocks,
        .has_tiling_key = saved->header.has_tiling_key,
        .tiling_key = saved->header.tiling_key,
    };
    return restored;
}

static bool run_saved(struct launcher *launcher)
{
    struct runtime_arguments block = {.data = launcher->saved.arguments,
                                      .size = launcher->saved.header.arguments_size};

    return launch_block(launcher, &block) &&
           check(launcher, runtime_await(launcher->stream), "finish", launcher->saved.name);
}

static bool run_on_device(struct launcher *launcher)
{
    size_t size = 0;
    char *object = io_read_file(AT_FDCWD, launcher->config.kernel_path, RUNTIME_MAX_OBJECT_BYTES,
                                &size, &launcher->error);
    bool fine =
        object &&
        check(launcher, RUNTIME_CALL(rtStreamCreate, (void **, int32_t), &launcher->stream, 0),
              "make", "a stream") &&
        register_kernel(launcher, object, size) && (!launcher->saved.name || run_saved(launcher));

    array_each (test, &launcher->config.cases)
        fine = fine && run_case(launcher, test);
    if (launcher->binary)
        RUNTIME_CALL(rtDevBinaryUnRegister, (void *), launcher->binary);
    if (launcher->stream)
        RUNTIME_CALL(rtStreamDestroy, (void *), launcher->stream);
    free(object);
    return fine;
}

int main(int argc, char **argv)
{
    struct launcher launcher = {0};
    bool is_saved = argc == 4 && strcmp(argv[2], SAVED_LAUNCH_MODE) == 0;

    if (argc != 3 && !is_saved) {
        log_error("This program is run by msprof op --config.");
        return EXIT_OTHER;
    }
    log_set_threshold(LOG_LEVEL_ERROR); /* msprof has given the file's warnings */
    bool opened =
        (is_saved || op_config_read(argv[1], argv[2], &launcher.config, &launcher.error)) &&
        load_runtime(&launcher.error) &&
        check(&launcher, RUNTIME_CALL(rtSetDevice, (uint32_t), launcher.config.device),
              "open the device_id of", argv[1]);
    bool done = opened && (!is_saved || restore_saved(&launcher, argv[1], argv[3])) &&
                run_on_device(&launcher);

    restored_launch_free(&launcher.saved);
    if (opened)
        RUNTIME_CALL(rtDeviceReset, (uint32_t), launcher.config.device);
    if (opened && !done && !is_saved)
        log_error("%s: %s", argv[1], launcher.error.text);
    else if (!done)
        log_error("%s", launcher.error.text);
    op_config_free(&launcher.config);
    return done ? 0 : EXIT_OTHER;
}
