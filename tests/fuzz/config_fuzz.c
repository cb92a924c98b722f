/* The readers of what `msprof op` is handed: the --config file, and a kernel object's symbols. */
#include "tests/fuzz/fuzz.h"

#include "client/op/run/config.h"
#include "client/probe/replay/object.h"
#include "common/io.h"
#include "common/log.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

/* What the launcher relies on. */
static void check_config(const struct op_config *config)
{
    if (config->blocks == 0 || config->cases.count == 0)
        abort();
    array_each (test, &config->cases) {
        if (test->arguments.count == 0 || strchr(test->name, '/'))
            abort();
        array_each (argument, &test->arguments) {
            if ((argument > test->arguments.items && argument[-1].kind > argument->kind) ||
                (argument->kind != CONFIG_INPUT && argument->size == 0))
                abort();
        }
    }
}

static void read_config(const uint8_t *data, size_t size)
{
    int fd = memfd_create("config", 0);
    struct op_config config;
    struct error error;
    char path[64];

    snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
    if (!io_write_all(fd, data, size))
        abort();
    if (op_config_read(path, CONFIG_MODE_BOARD, &config, &error))
        check_config(&config);
    else if (!strstr(error.text, path))
        abort();
    op_config_free(&config);
    close(fd);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct object object = {(const char *)data, size};
    struct object_symbol symbol;

    log_set_threshold(LOG_LEVEL_ERROR);
    read_config(data, size);
    object_has_section(object, "Attr_Section_Lcal");
    object_find_kernel(object, "add", &symbol);
    if (object_find_tiling_key(object, 1, &symbol) && !strstr(symbol.name, "_1"))
        abort();
    return 0;
}
