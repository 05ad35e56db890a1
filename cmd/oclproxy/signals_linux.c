#include "signals_linux.h"

#include <errno.h>
#include <signal.h>
#include <sys/prctl.h>
#include <unistd.h>

static sigset_t ignored;
static int caught_descriptor;
static bool leads_session;

/* Runs before the Go runtime replaces the inherited dispositions. */
__attribute__((constructor)) static void note_ignored(void) {
    for (int number = 1; number < NSIG; number++) {
        struct sigaction action;
        if (sigaction(number, NULL, &action) == 0 && action.sa_handler == SIG_IGN) sigaddset(&ignored, number);
    }
}

bool was_ignored(int number) { return sigismember(&ignored, number) == 1; }

/* A terminal signals its whole foreground group, except that a hang-up goes to the session's leader alone. */
static bool terminal_sent_to_group(const siginfo_t *info) {
    int number = info->si_signo;
    return info->si_code == SI_KERNEL &&
           (number == SIGINT || number == SIGQUIT || number == SIGWINCH || (number == SIGHUP && !leads_session));
}

static void on_signal(int number, siginfo_t *info, void *context) {
    (void)context;
    if (terminal_sent_to_group(info)) return;
    int interrupted_errno = errno;
    caught_signal caught = {number, info->si_pid};
    /* A full pipe already holds thousands of signals. */
    ssize_t written = write(caught_descriptor, &caught, sizeof caught);
    (void)written;
    errno = interrupted_errno;
}

static void catch_signal(int number) {
    struct sigaction action = {.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART};
    sigfillset(&action.sa_mask);
    if (!was_ignored(number)) sigaction(number, &action, NULL);
}

void catch_signals(int descriptor) {
    static const int named[] = {SIGHUP, SIGINT, SIGQUIT, SIGABRT, SIGUSR1, SIGUSR2, SIGALRM, SIGTERM, SIGWINCH, SIGPWR};
    caught_descriptor = descriptor;
    leads_session = getsid(0) == getpid();
    for (size_t i = 0; i < sizeof named / sizeof *named; i++) catch_signal(named[i]);
    for (int number = SIGRTMIN; number <= SIGRTMAX; number++) catch_signal(number);
}

void die_of(int number) {
    /* A core file of this process would overwrite the program's. */
    prctl(PR_SET_DUMPABLE, 0);
    signal(number, SIG_DFL);
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_UNBLOCK, &all, NULL);
    raise(number);
}
