/* A result directory that a client passed. profd opens nothing in it. */
#pragma once

#include "common/error.h"
#include "daemon/identity.h"

#include <sys/stat.h>

/* The same however the directory was reached. */
struct directory_key {
    dev_t device;
    ino_t inode;
};

/* Succeeds if `fd` is a directory that the peer may write to. Blocks on a dead mount. */
bool directory_examine(int fd, const struct identity *identity, struct directory_key *key,
                       struct error *error);
