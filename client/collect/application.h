/* The program that msprof runs, and the signals that msprof passes on to it. */
#pragma once

#include "client/base/text_list.h"
#include "client/collect/environment.h"

#include <limits.h>
#include <signal.h>

#define APPLICATION_DEFAULT_PATH "/usr/local/bin:/usr/bin:/bin"

struct ending {
    bool known;
    int status; /* 128 + signal if one ended it */
    int signal;
};

struct application {
    struct text_list arguments; /* ends in NULL */
    char program[PATH_MAX];
    pid_t pid; /* 0 unless it runs */
    struct ending ending;
    int64_t interrupted_ns; /* 0 until the first signal */
    bool without_input;     /* msprof reads commands there */

    /* If set, the new process waits for it before it runs the program, and ends if it fails. */
    bool (*on_forked)(void *context, pid_t pid, struct error *error);
    void *context;
};

/* From `command`, split at spaces, unless that is NULL; else from `words`. Finds the program. */
bool application_init(struct application *application, const char *command, char *const *words,
                      const struct environment *environment, struct error *error);
void application_free(struct application *application);

/* The caller frees it. */
char *application_command_line(const struct application *application);

/* It starts with `signal_mask`. */
bool application_start(struct application *application, const struct environment *environment,
                       const sigset_t *signal_mask, struct error *error);

/* Notes the ending, if it has ended. */
void application_reap(struct application *application);

/* Warns unless it ended well. */
void application_report_ending(const struct application *application);

/* Passes a signal on, unless the terminal has sent it to the application too. */
void application_signal(const struct application *application, int signal, bool from_terminal);

/* The same, and a second kills. */
void application_interrupt(struct application *application, int signal, bool from_terminal);
