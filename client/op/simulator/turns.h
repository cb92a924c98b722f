/*
 * Parallel jobs that each end with a part that runs alone and in order, so that every run gives the
 * same output. Only a few large jobs are under way at once, however many processors there are.
 */
#pragma once

#include "client/base/array.h"

#include <pthread.h>

/* All zeros is ready. */
struct turns {
    struct ARRAY_OF(uint64_t) sizes;
    uint64_t budget;
    size_t current;
    pthread_mutex_t lock;
    pthread_cond_t passed;
    void (*run)(void *context, size_t index);
    void *context;
};

/* A job, with the bytes of its input. */
void turns_add(struct turns *turns, uint64_t size);

/* Runs the jobs and forgets them. Each must await its turn and pass it on, with its memory freed.
 */
void turns_run(struct turns *turns, void (*run)(void *context, size_t index), void *context);
void turns_await(struct turns *turns, size_t index);
void turns_pass(struct turns *turns);
