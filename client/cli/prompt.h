/* The commands of --dynamic=on, read from standard input. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum prompt_command {
    PROMPT_NONE,
    PROMPT_START,
    PROMPT_STOP,
    PROMPT_QUIT, /* also at the end of the input */
};

/* Zeroed, it is ready. */
struct prompt {
    char line[256];
    size_t length;
    bool shown;
};

/* Prints the prompt, once for each command. */
void prompt_show(struct prompt *prompt);

/* Reads no further than one line, and never blocks. It answers help and nonsense itself. */
enum prompt_command prompt_read(struct prompt *prompt);

void prompt_answer(const char *command, bool success);
