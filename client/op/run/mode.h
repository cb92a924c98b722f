/* What differs between a run on a card and one in a simulator. */
#pragma once

#include "client/collect/environment.h"
#include "client/probe/replay/messages.h"

/* For a run that is a step of another, and says nothing of its launches or its directory. */
struct op_nesting {
    const char *root; /* exists, and takes the place of a new OPPROF directory */
    bool was_interrupted;
};

struct dump;

/* Any function but `parse` may be NULL. */
struct op_mode {
    enum replay_method method; /* all but REPLAY_SIMULATE run under a lease */
    uint32_t metrics;
    void *context;
    struct op_nesting *nesting; /* or NULL */

    /* Once the OPPROF directory `root` exists, and the replay library is in LD_PRELOAD. */
    bool (*prepare)(void *context, struct environment *environment, const char *root,
                    struct error *error);

    /*
     * Around a chosen launch, while the application waits and its device is idle. `end` also comes
     * when the application was ended in between, or the kernel failed: then it is not whole.
     */
    bool (*begin)(void *context, struct error *error);
    bool (*end)(void *context, const struct dump *dump, bool is_whole, struct error *error);

    /* After the application, before the tree is flattened: removes what `prepare` put into it. */
    void (*tidy)(void *context, const char *root);

    /* For each kernel directory, in its final place. */
    bool (*parse)(void *context, const char *directory, bool is_one_of_many, struct error *error);
};
