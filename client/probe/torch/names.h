/* A lock-free cache in front of recorder_intern, for the few hundred names that operators have. */
#pragma once

#include <stdint.h>

/* The id of `name` in hash_dic. `name` need not outlive the call. */
uint64_t torch_name_id(const char *name);
