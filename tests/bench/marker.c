/* Times an mstx mark, or its peer: a line with the time, written to a file that outlives a kill. */
#include "tests/bench/bursts.h"

#include <mstx/ms_tools_ext.h>

#include <fcntl.h>

#define MESSAGE "a message of the usual length"

enum {
    BURSTS = 20
};

static int log_fd;

static void mark(void)
{
    mstxMarkA(MESSAGE, NULL);
}

static void write_line(void)
{
    char line[128];
    int length = snprintf(line, sizeof(line), "%" PRId64 " " MESSAGE "\n", clock_raw_ns());

    if (write(log_fd, line, (size_t)length) != length)
        abort();
}

int main(int argc, char **argv)
{
    if (argc > 1 && (log_fd = open(argv[1], O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600)) < 0)
        return EXIT_FAILURE;
    time_bursts(argc > 1 ? write_line : mark, BURSTS);
    return EXIT_SUCCESS;
}
