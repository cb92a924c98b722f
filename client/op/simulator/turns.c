#include "client/op/simulator/turns.h"

#include "client/base/workers.h"

#include <stdbool.h>

/* A job's turn is nearly half of its work, so more than this many at once would only wait. */
#define LARGEST_JOBS_AT_ONCE 3
#define SMALLEST_BUDGET (64 * MIB)

void turns_add(struct turns *turns, uint64_t size)
{
    *array_push(&turns->sizes) = size;
    turns->budget = MAX_OF(turns->budget, LARGEST_JOBS_AT_ONCE * size);
}

static bool has_room_for(const struct turns *turns, size_t index)
{
    uint64_t total = 0;

    for (size_t i = turns->current; i <= index; i++)
        total += turns->sizes.items[i];
    return index == turns->current || total <= MAX_OF(turns->budget, SMALLEST_BUDGET);
}

static void run_when_there_is_room(void *context, size_t index)
{
    struct turns *turns = context;

    pthread_mutex_lock(&turns->lock);
    while (!has_room_for(turns, index))
        pthread_cond_wait(&turns->passed, &turns->lock);
    pthread_mutex_unlock(&turns->lock);
    turns->run(turns->context, index);
}

void turns_run(struct turns *turns, void (*run)(void *context, size_t index), void *context)
{
    turns->run = run;
    turns->context = context;
    pthread_mutex_init(&turns->lock, NULL);
    pthread_cond_init(&turns->passed, NULL);
    workers_run(turns->sizes.count, run_when_there_is_room, turns);
    pthread_cond_destroy(&turns->passed);
    pthread_mutex_destroy(&turns->lock);
    array_free(&turns->sizes);
    *turns = (struct turns){0};
}

void turns_await(struct turns *turns, size_t index)
{
    pthread_mutex_lock(&turns->lock);
    while (turns->current != index)
        pthread_cond_wait(&turns->passed, &turns->lock);
    pthread_mutex_unlock(&turns->lock);
}

void turns_pass(struct turns *turns)
{
    pthread_mutex_lock(&turns->lock);
    turns->current++;
    pthread_cond_broadcast(&turns->passed);
    pthread_mutex_unlock(&turns->lock);
}
