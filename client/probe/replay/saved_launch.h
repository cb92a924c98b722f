/*
 * TimelineDetail: a launch with the memory that it points into, which the replay library saves in
 * the dump and the kernel launcher makes again on a simulator. Both are of one build.
 *
 * The file is the header, the kernel's name with its NUL, the arguments, the inner pointers, and to
 * its end each allocation followed by its bytes.
 */
#pragma once

#include <stdint.h>

#define SAVED_LAUNCH_FILE "launch.bin"
#define SAVED_LAUNCH_MODE "saved"
/* Set where launches will be saved, so that argument lists are followed from the start. */
#define SAVED_LAUNCH_VARIABLE "MSPROF_OP_SAVE_LAUNCH"
/* Memory is copied in pieces of this size. */
#define SAVED_PIECE_BYTES ((uint64_t)4 << 20)

struct saved_launch_header {
    uint64_t tiling_key;
    uint64_t sync_address; /* the cores' meeting place, which a mixed kernel is given; or 0 */
    uint32_t has_tiling_key;
    uint32_t blocks;
    uint32_t name_size;
    uint32_t arguments_size;
    uint64_t inner_pointer_count;
};

/* The runtime points one argument at data that lies among the arguments. It is CANN's layout. */
struct inner_pointer {
    uint32_t pointer_at;
    uint32_t data_at;
};

struct saved_allocation {
    uint64_t address;
    uint64_t size;
};
