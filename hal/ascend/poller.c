#include "hal/ascend/poller.h"

#include "common/clock.h"
#include "common/service_thread.h"
#include "hal/ascend/driver.h"

#define POLL_TIMEOUT_SECONDS 1
/* The driver answers at once while no channel runs, or when it fails. */
#define RETRY_NS (10 * NS_PER_MS)

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct poller_client *clients;
static bool running;

static void *poll_channels(void *unused UNUSED)
{
    struct driver_ready ready[DRIVER_MAX_CHANNELS];

    for (bool wanted = true; wanted;) {
        int count = driver.prof_channel_poll(ready, DRIVER_MAX_CHANNELS, POLL_TIMEOUT_SECONDS);

        if (count < 0)
            clock_sleep_ns(RETRY_NS);
        pthread_mutex_lock(&lock);
        for (struct poller_client *client = clients; client; client = client->next) {
            for (int i = 0; i < MIN_OF(count, DRIVER_MAX_CHANNELS); i++) {
                if (ready[i].device == client->index)
                    client->wake(client);
            }
        }
        wanted = running = clients != NULL;
        pthread_mutex_unlock(&lock);
    }
    return NULL;
}

/* Channels belong to the parent, and its thread did not come along. */
static void forget_in_child(void)
{
    pthread_mutex_init(&lock, NULL);
    clients = NULL;
    running = false;
}

static void watch_forks(void)
{
    pthread_atfork(NULL, NULL, forget_in_child);
}

void poller_add(struct poller_client *client)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, watch_forks);
    pthread_mutex_lock(&lock);
    client->next = clients;
    clients = client;
    /* Without the thread, clients still read on their own timers. */
    if (!running)
        running = service_thread_start(NULL, "msprof-poll", poll_channels, NULL);
    pthread_mutex_unlock(&lock);
}

void poller_remove(struct poller_client *client)
{
    struct poller_client **link = &clients;

    pthread_mutex_lock(&lock);
    while (*link && *link != client)
        link = &(*link)->next;
    if (*link)
        *link = client->next;
    pthread_mutex_unlock(&lock);
}
