#include "client/probe/invocation.h"

#include "common/io.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#define SPACE " \t\r\n"

/* A file of variables that was saved on Windows leaves a CR after the value. */
static bool is_word(const char *text, const char *word)
{
    text += strspn(text, SPACE);
    if (strncasecmp(text, word, strlen(word)) != 0)
        return false;
    text += strlen(word);
    return text[strspn(text, SPACE)] == '\0';
}

enum invocation_mode invocation_mode(void)
{
    static const struct {
        const char *word;
        enum invocation_mode mode;
    } modes[] = {
        {"", INVOCATION_OFF},
        {"false", INVOCATION_OFF},
        {"delay_or_duration", INVOCATION_OFF}, /* from the vendor's msprof, for its collector */
        {"true", INVOCATION_ON},
        {"dynamic", INVOCATION_DYNAMIC},
    };
    const char *given = getenv(INVOCATION_MODE_VARIABLE);

    for (size_t i = 0; i < COUNT_OF(modes); i++) {
        if (is_word(given ? given : "", modes[i].word))
            return modes[i].mode;
    }
    return INVOCATION_UNKNOWN;
}

const char *invocation_options(void)
{
    const char *options = getenv("PROFILING_OPTIONS");

    return options && !is_word(options, "") ? options : "";
}

void invocation_read_command(char command[PROTOCOL_MAX_TEXT])
{
    int fd = open("/proc/self/cmdline", O_RDONLY | O_CLOEXEC);
    ssize_t length = fd < 0 ? 0 : read(fd, command, PROTOCOL_MAX_TEXT - 1);

    for (ssize_t i = 0; i + 1 < length; i++) {
        if (command[i] == '\0')
            command[i] = ' ';
    }
    io_close(&fd);
}
