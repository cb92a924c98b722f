/* The peer of `producer flood`: bytes through a Unix socket into a file. Usage: FILE BYTES */
#include "common/clock.h"
#include "common/io.h"
#include "common/text.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>

static char buffer[256 * KIB];

int main(int argc, char **argv)
{
    int64_t began = clock_monotonic_ns();
    uint64_t left;
    int ends[2];

    if (argc != 3 || !text_to_u64(argv[2], &left) || socketpair(AF_UNIX, SOCK_STREAM, 0, ends) < 0)
        return 2;
    if (fork() == 0) {
        while (left > 0 && io_write_all(ends[0], buffer, MIN_OF(left, sizeof(buffer))))
            left -= MIN_OF(left, sizeof(buffer));
        return 0;
    }
    close(ends[0]);

    int file = open(argv[1], O_WRONLY | O_CREAT | O_TRUNC, IO_FILE_MODE);
    for (ssize_t got; (got = read(ends[1], buffer, sizeof(buffer))) > 0; left -= (uint64_t)got) {
        if (!io_write_all(file, buffer, (size_t)got))
            return 1;
    }
    printf("%.6f\n", (double)(clock_monotonic_ns() - began) / NS_PER_S);
    return left != 0;
}
