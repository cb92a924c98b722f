/* Threads that work in the background, also inside an application. */
#pragma once

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>

/* Starts with every signal blocked, so it takes none from its host. A NULL `thread` detaches it. */
bool service_thread_start(pthread_t *thread, const char *name, void *(*run)(void *),
                          void *argument);

/* False once `timeout_ns` has passed, however the date is set meanwhile. */
bool service_thread_wait(pthread_cond_t *condition, pthread_mutex_t *lock, int64_t timeout_ns);

/* Waits for the thread to end, and after `timeout_ns` leaves it to itself. */
void service_thread_join(pthread_t thread, int64_t timeout_ns);
