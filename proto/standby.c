#include "proto/standby.h"

#include <stdio.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

/* Containers may share a network namespace, and with it these names. */
void standby_name(pid_t pid, char name[STANDBY_NAME_SIZE])
{
    struct stat space = {0};

    stat("/proc/self/ns/pid", &space);
    snprintf(name, STANDBY_NAME_SIZE, "@msprof/attach/%ju/%d", (uintmax_t)space.st_ino, pid);
}

pid_t standby_peer(int socket)
{
    struct ucred peer;
    socklen_t size = sizeof(peer);

    return getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 && peer.uid == geteuid()
               ? peer.pid
               : -1;
}

bool standby_send(int socket, const ProtobufCMessage *message)
{
    return frame_send_message(socket, message, -1);
}

void *standby_receive(struct connection *connection, const ProtobufCMessageDescriptor *kind,
                      int timeout_ms)
{
    struct frame frame;

    return connection_next_frame(connection, timeout_ms, &frame, &(struct error){0})
               ? protobuf_c_message_unpack(kind, NULL, frame.length, frame.data)
               : NULL;
}
