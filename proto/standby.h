/* What msprof and a probe that stands by have in common. Only processes of one user talk. */
#pragma once

#include "proto/connection.h"

#include <sys/types.h>

enum {
    STANDBY_NAME_SIZE = 96
};

/* Where the process `pid` of our pid namespace listens under PROFILING_MODE=dynamic. */
void standby_name(pid_t pid, char name[STANDBY_NAME_SIZE]);

/* The pid at the other end, as the kernel says it; -1 if that is another user's process. */
pid_t standby_peer(int socket);

bool standby_send(int socket, const ProtobufCMessage *message);

/* NULL if the other end has gone or is silent. Free it with protobuf_c_message_free_unpacked. */
void *standby_receive(struct connection *connection, const ProtobufCMessageDescriptor *kind,
                      int timeout_ms);
