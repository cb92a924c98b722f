#include "daemon/listener.h"

#include "common/io.h"
#include "common/log.h"
#include "common/path.h"
#include "common/text.h"
#include "daemon/request.h"
#include "proto/unix_socket.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <sys/eventfd.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <systemd/sd-daemon.h>
#include <unistd.h>

enum {
    ACCEPTS_PER_TURN = 16,
    PAUSE_MS = 100,
    PROBE_TIMEOUT_MS = 1000,
    SOCKET_UMASK = 0111,
    DIRECTORY_MODE = 0755,
};

static int listening = -1;
static int spare = -1;
static bool made_here;
static char path[PATH_MAX];
static struct event *acceptable;
static struct event *pause_timer;

const char *listener_path(void)
{
    return path;
}

static bool take_activated(const char *wanted, struct error *error)
{
    struct sockaddr_un address = {0};
    socklen_t size = sizeof(address) - 1;

    listening = SD_LISTEN_FDS_START;
    if (sd_is_socket_unix(listening, SOCK_STREAM, true, NULL, 0) <= 0 ||
        getsockname(listening, (struct sockaddr *)&address, &size) < 0)
        return error_set(error, ERROR_INVALID,
                         "The activated socket is not a listening Unix stream socket.");
    return path_absolute(wanted ? wanted : address.sun_path, path, error);
}

static bool remove_stale_socket(struct error *error)
{
    struct stat status;

    if (lstat(path, &status) < 0)
        return true;
    if (!S_ISSOCK(status.st_mode))
        return error_set(error, ERROR_INVALID, "%s exists and is not a socket.", path);
    int other = unix_socket_connect(path, PROBE_TIMEOUT_MS);
    if (other >= 0 || errno != ECONNREFUSED) {
        io_close(&other);
        return error_set(error, ERROR_BUSY, "Another profd listens at %s.", path);
    }
    return unlink(path) == 0 || error_errno(error, "Cannot replace %s", path);
}

/* Whoever may replace the socket may pose as profd. */
static void prepare_directory(void)
{
    char copy[PATH_MAX];
    struct stat status;

    text_copy(copy, sizeof(copy), path);
    const char *directory = dirname(copy);
    if (mkdir(directory, DIRECTORY_MODE) == 0)
        chmod(directory, DIRECTORY_MODE);
    if (stat(directory, &status) == 0 && (status.st_mode & S_IWOTH) && !(status.st_mode & S_ISVTX))
        log_warning("Anyone may replace the socket, since anyone may write to %s.", directory);
}

bool listener_open(const char *wanted, struct error *error)
{
    int activated = sd_listen_fds(true);

    if (activated > 1)
        return error_set(error, ERROR_INVALID, "profd takes one socket and was given %d.",
                         activated);
    if (activated == 1)
        return take_activated(wanted, error);
    if (!path_absolute(wanted ? wanted : PROTOCOL_DEFAULT_SOCKET, path, error))
        return false;
    prepare_directory();
    if (!remove_stale_socket(error))
        return false;
    mode_t before = umask(SOCKET_UMASK);
    listening = unix_socket_listen(path);
    umask(before);
    made_here = listening >= 0;
    return made_here || error_errno(error, "Cannot listen at %s", path);
}

/* Gives up the spare descriptor for a moment, so that the peer hears why instead of hanging. */
static bool refuse_for_want_of_descriptors(void)
{
    static const struct error full = {ERROR_LIMIT, "profd has no descriptors left. Try again."};

    io_close(&spare);
    int socket = accept4(listening, NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK);
    if (socket >= 0)
        peer_turn_away(socket, &full);
    spare = eventfd(0, EFD_CLOEXEC);
    return socket >= 0;
}

static void on_acceptable(evutil_socket_t fd, short what UNUSED, void *unused UNUSED)
{
    for (int i = 0; i < ACCEPTS_PER_TURN; i++) {
        int socket = accept4(fd, NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK);

        if (socket >= 0) {
            peer_adopt(socket, request_handle);
        } else if (errno == EAGAIN || errno == ECONNABORTED || errno == EINTR) {
            return;
        } else if (errno != EMFILE || !refuse_for_want_of_descriptors()) {
            event_del(acceptable);
            loop_start_timer(pause_timer, PAUSE_MS);
            return;
        }
    }
}

static void on_pause_over(evutil_socket_t fd UNUSED, short what UNUSED, void *unused UNUSED)
{
    event_add(acceptable, NULL);
}

bool listener_start(struct error *error)
{
    spare = eventfd(0, EFD_CLOEXEC);
    acceptable = event_new(loop, listening, EV_READ | EV_PERSIST, on_acceptable, NULL);
    pause_timer = evtimer_new(loop, on_pause_over, NULL);
    return (acceptable && pause_timer && evutil_make_socket_nonblocking(listening) == 0 &&
            event_add(acceptable, NULL) == 0) ||
           error_errno(error, "Cannot watch the socket");
}

void listener_close(void)
{
    if (acceptable) {
        event_del(acceptable);
        event_del(pause_timer);
    }
    if (made_here)
        unlink(path);
    made_here = false;
    io_close(&listening);
}
