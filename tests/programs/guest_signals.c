/* Hosts with their own ideas about signals. Each case is a correct program. */
#include "ending.h"

#include <setjmp.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/signalfd.h>
#include <sys/time.h>

static void use_opencl(void) {
    session s = open_session();
    OK(clReleaseMemObject(int_buffer(s, 0)));
    close_session(s);
}

static void install(int number, void (*handler)(int), int flags) {
    struct sigaction action = {.sa_handler = handler, .sa_flags = flags};
    sigaddset(&action.sa_mask, SIGWINCH);
    OK(sigaction(number, &action, NULL));
}

static sigset_t block(int number) {
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, number);
    OK(pthread_sigmask(SIG_BLOCK, &set, NULL));
    return set;
}

static void do_nothing(int number) { (void)number; }

static unsigned long long bits_of(const sigset_t *set) {
    unsigned long long bits = 0;
    for (int number = 1; number < NSIG; number++) bits |= (unsigned long long)(sigismember(set, number) == 1) << (number - 1);
    return bits;
}

static void *print_mask(void *unused) {
    sigset_t mask;
    use_opencl();
    OK(pthread_sigmask(SIG_BLOCK, NULL, &mask));
    printf("mask %llx\n", bits_of(&mask));
    return unused;
}

/* The proxy keeps a handler for SIGSEGV, which passes the host's faults on. */
static void print_dispositions(void) {
    const int chosen_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART | SA_NODEFER | SA_RESETHAND | SA_NOCLDSTOP | SA_NOCLDWAIT;
    print_mask(NULL);
    join(spawn(print_mask, NULL));
    for (int number = 1; number < NSIG; number++) {
        struct sigaction action;
        if (number == SIGSEGV || sigaction(number, NULL, &action)) continue;
        Dl_info handler = {.dli_fname = action.sa_handler == SIG_IGN ? "ignored" : "default"};
        dladdr(action.sa_handler, &handler);
        printf("%d %s flags %x mask %llx\n", number, basename(handler.dli_fname), action.sa_flags & chosen_flags,
               bits_of(&action.sa_mask));
    }
}

static void for_each_signal(void (*prepare)(int)) {
    struct sigaction action;
    for (int number = 1; number < NSIG; number++)
        if (number != SIGKILL && number != SIGSTOP && !sigaction(number, NULL, &action)) prepare(number);
    print_dispositions();
}

static void handle(int number) { install(number, do_nothing, number % 2 ? SA_RESTART : SA_NODEFER); }
static void ignore(int number) { install(number, SIG_IGN, 0); }
static void keep_blocked(int number) { block(number); }

static void all_handled(void) { for_each_signal(handle); }
static void all_ignored(void) { for_each_signal(ignore); }
static void all_blocked(void) { for_each_signal(keep_blocked); }

/* Any other thread that has the signal unblocked takes it during the pause. */
static void wait_for_each(int (*receive)(const sigset_t *)) {
    static const int numbers[] = {SIGTERM, SIGCHLD, SIGPROF, SIGINT, SIGHUP, SIGQUIT, SIGUSR1, SIGPIPE, SIGALRM, SIGURG};
    use_opencl();
    for (size_t i = 0; i < COUNT(numbers); i++) {
        sigset_t set = block(numbers[i]), pending;
        use_opencl();
        OK(kill(getpid(), numbers[i]));
        usleep(10000);
        OK(sigpending(&pending));
        EXPECT(bits_of(&pending), bits_of(&set));
        EXPECT(receive(&set), numbers[i]);
    }
}

static int from_sigwait(const sigset_t *set) {
    int number;
    OK(sigwait(set, &number));
    return number;
}

static int from_signalfd(const sigset_t *set) {
    struct signalfd_siginfo info;
    int file = signalfd(-1, set, 0);
    EXPECT(read(file, &info, sizeof info), sizeof info);
    close(file);
    return info.ssi_signo;
}

static void waits_with_sigwait(void) { wait_for_each(from_sigwait); }
static void waits_with_signalfd(void) { wait_for_each(from_signalfd); }

static atomic_int ticks;

static void tick_with_large_frame(int number) {
    volatile char frame[200 << 10];
    for (size_t i = 0; i < sizeof frame; i += 64) frame[i] = number;
    ticks++;
}

static void *churn(void *session_) {
    session *s = session_;
    for (int until = ticks + 200; ticks < until;) {
        cl_mem buffer = int_buffer(*s, until);
        EXPECT(read_int(*s, buffer), until);
        OK(clReleaseMemObject(buffer));
    }
    return NULL;
}

static void *churn_unblocked(void *s) {
    sigset_t alarm = block(SIGALRM);
    OK(pthread_sigmask(SIG_UNBLOCK, &alarm, NULL));
    return churn(s);
}

static void churn_under_timer(int flags) {
    session s = open_session();
    install(SIGALRM, tick_with_large_frame, flags);
    const struct timeval millisecond = {.tv_usec = 1000};
    OK(setitimer(ITIMER_REAL, &(struct itimerval){millisecond, millisecond}, NULL));
    churn(&s);
    block(SIGALRM);
    join(spawn(churn_unblocked, &s));
}

static void large_handler(void) { churn_under_timer(SA_RESTART); }

/* With no alternate stack of the host's, the flag does nothing and the handler has the thread's whole stack. */
static void large_handler_with_onstack(void) { churn_under_timer(SA_RESTART | SA_ONSTACK); }

static void alternate_stack_stays(void) {
    static char memory[256 << 10];
    stack_t stack = {.ss_sp = memory, .ss_size = sizeof memory};
    OK(sigaltstack(&stack, NULL));
    use_opencl();
    OK(sigaltstack(NULL, &stack));
    EXPECT(stack.ss_sp, memory);
    EXPECT(stack.ss_size, sizeof memory);
}

static _Thread_local sigjmp_buf recovery;
static volatile char *guard;

static void recover(int number, siginfo_t *info, void *context) {
    (void)context;
    EXPECT(info->si_addr, guard);
    siglongjmp(recovery, number);
}

static void handle_faults(void) {
    guard = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    OK(sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = recover, .sa_flags = SA_SIGINFO}, NULL));
}

static atomic_int faults;

static void *fault(void *unused) {
    if (sigsetjmp(recovery, 1)) faults++;
    else *guard = 1;
    return unused;
}

static void CL_CALLBACK fault_in_callback(cl_mem buffer, void *unused) { (void)buffer, fault(unused); }

static void fault_everywhere(void) {
    session s = open_session();
    fault(NULL);
    join(spawn(fault, NULL));
    cl_mem buffer = int_buffer(s, 0);
    OK(clSetMemObjectDestructorCallback(buffer, fault_in_callback, NULL));
    OK(clReleaseMemObject(buffer));
    exercise(s);
    EXPECT(faults, 3);
}

static void fault_handler_older_than_proxy(void) { handle_faults(), fault_everywhere(); }
static void fault_handler_newer_than_proxy(void) { use_opencl(), handle_faults(), fault_everywhere(); }

static void count_fault(int number) { (void)number, faults++; }

static void sigsegv_sent_by_kill(void) {
    install(SIGSEGV, count_fault, 0);
    use_opencl();
    OK(kill(getpid(), SIGSEGV));
    while (!faults) usleep(1000);
}

MAIN(CASE(print_dispositions), CASE(all_handled), CASE(all_ignored), CASE(all_blocked), CASE(waits_with_sigwait),
     CASE(waits_with_signalfd), CASE(large_handler), CASE(large_handler_with_onstack), CASE(alternate_stack_stays),
     CASE(fault_handler_older_than_proxy), CASE(fault_handler_newer_than_proxy), CASE(sigsegv_sent_by_kill))
