#include "client/cli/prompt.h"

#include "common/log.h"
#include "common/text.h"

#include <poll.h>
#include <stdio.h>
#include <unistd.h>

#define BLANKS " \t\r"

static const char help[] = "  start    begin to collect, into a new PROF directory\n"
                           "  stop     end that, and free the devices\n"
                           "  quit, q  stop, and export what was collected\n"
                           "  help, h  print this text\n";

static const struct {
    const char *word;
    enum prompt_command command;
} words[] = {
    {"start", PROMPT_START}, {"stop", PROMPT_STOP}, {"quit", PROMPT_QUIT},
    {"q", PROMPT_QUIT},      {"", PROMPT_NONE},
};

void prompt_show(struct prompt *prompt)
{
    if (!prompt->shown)
        fputs("(msprof) ", stdout);
    fflush(stdout);
    prompt->shown = true;
}

static enum prompt_command interpret(char *line)
{
    line += text_bom_length(line);
    line += strspn(line, BLANKS);
    for (char *end = line + strlen(line); end > line && strchr(BLANKS, end[-1]);)
        *--end = '\0';
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        if (text_equal(line, words[i].word))
            return words[i].command;
    }
    if (!text_equal(line, "help") && !text_equal(line, "h"))
        log_error("There is no command %s. These there are:", line);
    fputs(help, stdout);
    return PROMPT_NONE;
}

enum prompt_command prompt_read(struct prompt *prompt)
{
    struct pollfd input = {STDIN_FILENO, POLLIN, 0};
    char next;

    while (poll(&input, 1, 0) > 0) {
        bool ended = read(STDIN_FILENO, &next, 1) != 1;

        if (ended && prompt->length == 0) {
            putchar('\n');
            return PROMPT_QUIT;
        }
        if (ended || next == '\n') {
            prompt->line[prompt->length] = '\0';
            prompt->length = 0;
            prompt->shown = false;
            return interpret(prompt->line);
        }
        if (prompt->length + 1 < sizeof(prompt->line))
            prompt->line[prompt->length++] = next;
    }
    return PROMPT_NONE;
}

void prompt_answer(const char *command, bool success)
{
    printf("dynamic profiling %s %s......\n", command, success ? "success" : "failed");
    fflush(stdout);
}
