/* A progress bar on standard error. It appears only on a terminal, and only once the work has taken
 * a while. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

struct progress {
    const char *_Atomic activity;
    atomic_size_t done;
    atomic_size_t total;
    const atomic_uint_fast64_t *bytes_written;
    bool running;
    bool stopping;
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t stop;
};

/* Any thread may then change `activity`, `done` and `total`. `bytes_written` may be NULL. */
void progress_start(struct progress *progress, const char *activity, size_t total,
                    const atomic_uint_fast64_t *bytes_written);
/* Erases the bar. */
void progress_stop(struct progress *progress);

/* For a process whose parent shows the progress. */
void progress_silence(void);
