/* Preloaded, it puts the monotonic clock on by as many seconds as the file $SKIPPED_SECONDS has
 * bytes. */
#include "common/macros.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): libc's names are reserved
EXPORTED int clock_gettime(clockid_t clock, struct timespec *now)
{
    const char *path = getenv("SKIPPED_SECONDS");
    int status = (int)syscall(SYS_clock_gettime, clock, now);
    struct stat skipped;

    if (clock != CLOCK_REALTIME && path && stat(path, &skipped) == 0)
        now->tv_sec += skipped.st_size;
    return status;
}
