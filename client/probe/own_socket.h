/*
 * A socket of ours inside an application, which may close every descriptor and reuse the number for
 * a file of its own. Ask own_socket_is_open before each use. One that is all zeros is closed.
 */
#pragma once

#include "common/io.h"
#include "proto/connection.h"

#include <unistd.h>

struct own_socket {
    struct connection connection;
    ino_t inode; /* 0 once we have closed it */
};

/* Once `connection` has its descriptor. False, with errno as it was, if that is -1. */
static inline bool own_socket_adopt(struct own_socket *own)
{
    if (own->connection.fd < 0)
        return false;
    io_move_high(&own->connection.fd);
    own->inode = io_socket_inode(own->connection.fd);
    return true;
}

static inline bool own_socket_is_open(const struct own_socket *own)
{
    return own->inode && io_socket_inode(own->connection.fd) == own->inode;
}

static inline void own_socket_close(struct own_socket *own)
{
    if (!own_socket_is_open(own))
        own->connection.fd = -1;
    connection_close(&own->connection);
    own->inode = 0;
}

/* In a forked child. Another thread may have been changing the buffers, so they are left alone. */
static inline void own_socket_forget(struct own_socket *own)
{
    if (own_socket_is_open(own))
        close(own->connection.fd);
    *own = (struct own_socket){.connection.fd = -1};
}
