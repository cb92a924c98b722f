/* CANN's own functions, for our calls and for those that we pass on. */
#pragma once

#include "client/probe/symbols.h"
#include "common/error.h"

#include <stddef.h>
#include <stdint.h>

#define RUNTIME_LIBRARY "libruntime.so"

enum {
    RUNTIME_NOT_OFFERED = 207000,
    RUNTIME_INTERNAL_ERROR = 507000,
};

enum runtime_copy {
    RUNTIME_HOST_TO_DEVICE = 1,
    RUNTIME_DEVICE_TO_HOST = 2,
    RUNTIME_DEVICE_TO_DEVICE = 3,
};

#define RUNTIME_MAX_OBJECT_BYTES (1024 * MIB)

enum runtime_magic {
    RUNTIME_MAGIC_MIXED = 0x43554245,
    RUNTIME_MAGIC_VECTOR = 0x41415246,
    RUNTIME_MAGIC_CUBE = 0x41494343,
};

/* rtDevBinary_t */
struct runtime_binary {
    uint32_t magic;
    uint32_t version;
    const void *data;
    uint64_t size;
};

/* rtArgsEx_t */
struct runtime_arguments {
    const void *data;
    const void *host_inputs;
    uint32_t size;
    uint32_t tiling_pointer_at;
    uint32_t tiling_at;
    uint16_t host_input_count;
    uint8_t has_tiling;
    uint8_t is_on_device;
    uint8_t reserved[4];
};

/* Calls the function of that name, whose parameters are the parenthesised `types`. */
// NOLINTBEGIN(bugprone-macro-parentheses): a parameter list brings its own
#define RUNTIME_CALL(name, types, ...)                                                             \
    ({                                                                                             \
        static void *_Atomic cache;                                                                \
        int32_t(*found) types = symbols_find_cached(&cache, #name);                                \
        found ? found(__VA_ARGS__) : RUNTIME_NOT_OFFERED;                                          \
    })
// NOLINTEND(bugprone-macro-parentheses)

/* The driver's number of the device that the application calls `own`. */
uint32_t runtime_driver_id(int32_t own);

/* These work with AscendCL, and with the runtime alone. All give CANN's status. */
int32_t runtime_device(uint32_t *driver_id);
int32_t runtime_allocate(void **address, size_t size);
int32_t runtime_free(void *address);
int32_t runtime_copy(void *to, const void *from, size_t size, enum runtime_copy kind);
int32_t runtime_copy_on(void *stream, void *to, const void *from, size_t size);
int32_t runtime_await(void *stream);
int32_t runtime_await_device(void);
int32_t runtime_stream_id(void *stream, int32_t *id);

/* The cores' meeting place, which a mixed kernel is given. */
int32_t runtime_sync_address(void **address);

/* The address of a kernel's name serves as its stub. */
int32_t runtime_register(const struct runtime_binary *binary, void **handle);
int32_t runtime_name_stub(void *handle, const char *name);
int32_t runtime_launch_stub(const char *name, uint32_t blocks, const void *arguments, uint32_t size,
                            void *stream);

/* Tells CANN's components to start or stop the bits of `switches`. */
int32_t runtime_switch(uint32_t driver_id, uint64_t switches, bool on);

/* True for a status of 0; else the error says "Cannot <what>". */
bool runtime_check(int32_t status, const char *what, struct error *error);
