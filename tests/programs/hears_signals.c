/* Prints the number of each signal that it gets, until SIGTERM. */
#include "common.h"

#include <signal.h>

static void listen_after(void (*prepare)(void)) {
    sigset_t all;
    sigfillset(&all);
    OK(sigprocmask(SIG_BLOCK, &all, NULL));
    prepare();
    dprintf(STDOUT_FILENO, "ready\n");
    for (int number = 0; number != SIGTERM;) {
        OK(sigwait(&all, &number));
        dprintf(STDOUT_FILENO, "%d\n", number);
    }
}

/* Outside the terminal's foreground group, it hears only what is passed on to it. */
static void leave_group(void) { OK(setpgid(0, 0)); }
static void signal_parent(void) { OK(kill(getppid(), SIGUSR1)); }

static void in_own_group(void) { listen_after(leave_group); }
static void after_signalling_parent(void) { listen_after(signal_parent); }

MAIN(CASE(in_own_group), CASE(after_signalling_parent))
