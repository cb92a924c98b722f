#include "client/collect/signals.h"

#include "common/io.h"

#include <sys/signalfd.h>
#include <unistd.h>

static bool is_ignored(int number)
{
    struct sigaction action;

    return sigaction(number, NULL, &action) == 0 && action.sa_handler == SIG_IGN;
}

bool signals_take(struct signals *signals, struct error *error)
{
    sigset_t taken;

    sigemptyset(&taken);
    sigaddset(&taken, SIGCHLD);
    sigaddset(&taken, SIGINT);
    sigaddset(&taken, SIGTERM);
    if (!is_ignored(SIGHUP))
        sigaddset(&taken, SIGHUP);
    signals->interrupt_was_ignored = is_ignored(SIGINT);
    signal(SIGCHLD, SIG_DFL); /* ignored, it would discard the application's status */
    signals->fd = signalfd(-1, &taken, SFD_CLOEXEC | SFD_NONBLOCK);
    if (signals->fd < 0)
        return error_errno(error, "Cannot watch for signals");
    /* Blocked and not ignored, since the application would inherit that. Writes fail instead. */
    sigaddset(&taken, SIGPIPE);
    sigaddset(&taken, SIGXFSZ);
    sigprocmask(SIG_BLOCK, &taken, &signals->earlier_mask);
    return true;
}

/* A shell starts background jobs with SIGINT ignored: only one that is sent on purpose counts. */
bool signals_next(const struct signals *signals, struct arrival *arrival)
{
    struct signalfd_siginfo info;

    while (read(signals->fd, &info, sizeof(info)) == sizeof(info)) {
        bool deaf = info.ssi_signo == SIGINT && signals->interrupt_was_ignored;

        *arrival = (struct arrival){deaf ? SIGTERM : (int)info.ssi_signo,
                                    info.ssi_signo == SIGINT && info.ssi_code == SI_KERNEL};
        if (!deaf || !arrival->from_terminal)
            return true;
    }
    return false;
}

bool signals_stop_is_pending(void)
{
    sigset_t pending;

    return sigpending(&pending) == 0 &&
           (sigismember(&pending, SIGINT) || sigismember(&pending, SIGTERM) ||
            sigismember(&pending, SIGHUP));
}

void signals_give_back(struct signals *signals)
{
    sigset_t mask = signals->earlier_mask;

    if (signals->fd < 0)
        return;
    io_close(&signals->fd);
    sigaddset(&mask, SIGPIPE);
    sigaddset(&mask, SIGXFSZ);
    sigprocmask(SIG_SETMASK, &mask, NULL);
}
