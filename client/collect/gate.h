/* The processes that stand by for this msprof's jobs: those it launched or attached to. */
#pragma once

#include "client/base/array.h"
#include "proto/standby.h"

#include <poll.h>

struct guest {
    struct connection connection;
    pid_t pid; /* -1 for another user's process, which is told nothing */
    unsigned answers_owed;
};

struct gate {
    int listener; /* -1 when attached, or unused */
    char name[STANDBY_NAME_SIZE];
    struct ARRAY_OF(struct guest) guests;
    Profd__Invitation invitation; /* the present one */
};

struct watch_list ARRAY_OF(struct pollfd);

#define GATE_INIT                                                                                  \
    {                                                                                              \
        .listener = -1, .invitation = PROFD__INVITATION__INIT                                      \
    }

/* For an application that is given `name`. */
bool gate_listen(struct gate *gate, struct error *error);

/* To a comma list of pids. Some may be dead, but not all. */
bool gate_attach(struct gate *gate, const char *pids, struct error *error);

/* Both texts must last until gate_withdraw. */
void gate_invite(struct gate *gate, const char *socket_path, const char *token);
void gate_withdraw(struct gate *gate);

/* Whether every process has answered the invitation. */
bool gate_is_settled(const struct gate *gate);

void gate_watch(const struct gate *gate, struct watch_list *list);

/* Takes arrivals, answers and departures, without blocking. False if a process could not join. */
bool gate_serve(struct gate *gate, struct error *error);

void gate_close(struct gate *gate);
