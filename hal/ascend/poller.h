/*
 * The driver has one poll queue for the whole process. One thread waits on it and passes the news
 * on; it never reads, so a device whose reads hang holds up no other.
 */
#pragma once

#include <stdint.h>

struct poller_client {
    uint32_t index;
    void (*wake)(struct poller_client *client); /* must not block */
    struct poller_client *next;
};

/* The thread runs only while there are clients. After removal, `wake` is not called again. */
void poller_add(struct poller_client *client);
void poller_remove(struct poller_client *client);
