#include "proto/unix_socket.h"

#include "common/clock.h"
#include "common/io.h"
#include "common/text.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/un.h>

/* A path too long for the address is reached through a descriptor of its directory. */
static bool make_address(const char *path, struct sockaddr_un *address, int *directory)
{
    const char *slash = strrchr(path, '/');
    bool abstract = path[0] == '@';
    char parent[PATH_MAX];

    *address = (struct sockaddr_un){.sun_family = AF_UNIX};
    if (text_copy(address->sun_path, sizeof(address->sun_path), path)) {
        if (abstract)
            address->sun_path[0] = '\0';
        return true;
    }
    errno = ENAMETOOLONG;
    if (!slash)
        return false;
    snprintf(parent, sizeof(parent), "%.*s/", (int)(slash - path), path);
    *directory = open(parent, O_PATH | O_DIRECTORY | O_CLOEXEC);
    return *directory >= 0 &&
           snprintf(address->sun_path, sizeof(address->sun_path), "/proc/self/fd/%d%s", *directory,
                    slash) < (int)sizeof(address->sun_path);
}

static int attach(int fd, const char *path, bool listening)
{
    struct sockaddr_un address;
    int directory = -1;
    int result = -1;

    if (fd >= 0 && make_address(path, &address, &directory)) {
        do {
            result = listening ? bind(fd, (struct sockaddr *)&address, sizeof(address))
                               : connect(fd, (struct sockaddr *)&address, sizeof(address));
        } while (result < 0 && errno == EINTR);
    }
    if (result < 0 || (listening && listen(fd, SOMAXCONN) < 0))
        io_close(&fd);
    io_close(&directory);
    return fd;
}

int unix_socket_connect(const char *path, int timeout_ms)
{
    struct timeval timeout = {timeout_ms / MS_PER_S, timeout_ms % MS_PER_S * US_PER_MS};
    int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);

    if (fd >= 0)
        setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &timeout, sizeof(timeout));
    return attach(fd, path, false);
}

int unix_socket_listen(const char *path)
{
    return attach(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0), path, true);
}
