/*
 * profd's one event loop. All of the daemon's state belongs to its thread; whatever can block runs
 * as a task on another thread and reports back here.
 */
#pragma once

#include "common/error.h"

#include <event2/event.h>
#include <stdint.h>

/* Embedded in the caller's own structure, which must last until `done`. */
struct task {
    void (*work)(struct task *task); /* on another thread */
    void (*done)(struct task *task); /* on the loop */
    struct task *next;
};

/* Runs its tasks one after another. It has a thread only while it has work. Zeroed, it is ready. */
struct lane {
    struct task *first;
    struct task *last;
    bool running;
};

extern struct event_base *loop;

bool loop_init(struct error *error);

/* Has `done` called on the loop, in the order of posting. From any thread. */
void loop_post(struct task *task);

/* False if no thread could be made; the task is then not queued. */
bool lane_submit(struct lane *lane, struct task *task);

/* Whether a lane may be freed. */
bool lane_is_idle(struct lane *lane);

void loop_start_timer(struct event *timer, uint64_t milliseconds);

/* Harmless on NULL. */
void loop_free_event(struct event *event);

#define CONTAINER_OF(pointer, type, member) ((type *)((char *)(pointer)-offsetof(type, member)))
