#include "daemon/loop.h"

#include "common/clock.h"
#include "common/service_thread.h"

#include <sys/eventfd.h>

struct event_base *loop;

/* Guards the mailbox and every lane. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct lane mailbox;
static int mailbox_fd = -1;

static void push(struct lane *lane, struct task *task)
{
    task->next = NULL;
    *(lane->first ? &lane->last->next : &lane->first) = task;
    lane->last = task;
}

static void post_locked(struct task *task)
{
    if (!mailbox.first)
        eventfd_write(mailbox_fd, 1);
    push(&mailbox, task);
}

void loop_post(struct task *task)
{
    pthread_mutex_lock(&lock);
    post_locked(task);
    pthread_mutex_unlock(&lock);
}

static void empty_mailbox(evutil_socket_t fd, short what UNUSED, void *unused UNUSED)
{
    eventfd_t count;

    pthread_mutex_lock(&lock);
    struct task *task = mailbox.first;
    mailbox.first = NULL;
    eventfd_read(fd, &count);
    pthread_mutex_unlock(&lock);

    for (struct task *next; task; task = next) {
        next = task->next;
        task->done(task);
    }
}

/* The lane is marked idle before its last task is posted, so that `done` may free it. */
static void *run_lane(void *argument)
{
    struct lane *lane = argument;

    pthread_mutex_lock(&lock);
    while (lane->running) {
        struct task *task = lane->first;

        lane->first = task->next;
        pthread_mutex_unlock(&lock);
        task->work(task);
        pthread_mutex_lock(&lock);
        lane->running = lane->first != NULL;
        post_locked(task);
    }
    pthread_mutex_unlock(&lock);
    return NULL;
}

bool lane_submit(struct lane *lane, struct task *task)
{
    pthread_mutex_lock(&lock);
    if (!lane->running)
        lane->running = service_thread_start(NULL, "profd-work", run_lane, lane);
    bool queued = lane->running;
    if (queued)
        push(lane, task);
    pthread_mutex_unlock(&lock);
    return queued;
}

bool lane_is_idle(struct lane *lane)
{
    pthread_mutex_lock(&lock);
    bool idle = !lane->running;
    pthread_mutex_unlock(&lock);
    return idle;
}

void loop_start_timer(struct event *timer, uint64_t milliseconds)
{
    struct timeval delay = {(time_t)(milliseconds / MS_PER_S),
                            (suseconds_t)(milliseconds % MS_PER_S * US_PER_MS)};

    event_add(timer, &delay);
}

void loop_free_event(struct event *event)
{
    if (event)
        event_free(event);
}

bool loop_init(struct error *error)
{
    static struct event *mail;

    loop = event_base_new();
    mailbox_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    if (loop && mailbox_fd >= 0)
        mail = event_new(loop, mailbox_fd, EV_READ | EV_PERSIST, empty_mailbox, NULL);
    return (mail && event_add(mail, NULL) == 0) || error_errno(error, "Cannot make the event loop");
}
