/*
 * Unix stream sockets at paths of any length. A path that begins with @ names an abstract socket,
 * which leaves no file. Descriptors are close-on-exec; -1 sets errno.
 */
#pragma once

/* Connecting, and each later send, gives up after `timeout_ms`. */
int unix_socket_connect(const char *path, int timeout_ms);

int unix_socket_listen(const char *path);
