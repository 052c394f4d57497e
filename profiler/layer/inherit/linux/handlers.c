#include "layer/inherit/linux/handlers.h"

#include <errno.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "layer/inherit/linux/death.h"
#include "layer/inherit/linux/masks.h"
#include "layer/inherit/linux/relay.h"
#include "layer/inherit/linux/runtime.h"
#include "layer/inherit/linux/stack.h"
#include "layer/inherit/notes_linux.h"
#include "os/libc.h"
#include "os/thread.h"
#include "os/witness.h"

CC_EXPORT cc_trap *corcheck_trap;

/* The runtime turns a SIGTRAP into an abort, but only if no handler came before its own. */
static const int crashes[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT};

/* What the app asked for. A handler is set before the kernel hears of it, and never cleared. */
static struct {
    cc_handler *_Atomic handler;
    struct sigaction action;
    sigset_t kernels_mask;
} asked[SIGSTKFLT + 1];

static bool is_crash(int number)
{
    for (size_t i = 0; i < sizeof crashes / sizeof *crashes; i++) {
        if (number == crashes[i])
            return true;
    }
    return false;
}

static bool is_fault(const siginfo_t *details)
{
    return details && details->si_code > 0;
}

static bool is_trapped(int number, const siginfo_t *details, const void *context)
{
    return number == SIGSEGV && is_fault(details) && corcheck_trap &&
           corcheck_trap(details->si_addr, context);
}

static bool was_blocked(int number, const ucontext_t *interrupted)
{
    return number == SIGSEGV && sigismember(&interrupted->uc_sigmask, CC_STANDS_FOR_SIGSEGV);
}

static void send_again(int number)
{
    syscall(SYS_tgkill, getpid(), (pid_t)cc_thread_id(), number);
}

/* A SIGSEGV that was sent while the app had it blocked must wait, as it would have. */
static bool postpone(int number, const siginfo_t *details, ucontext_t *interrupted)
{
    if (is_fault(details) || !was_blocked(number, interrupted))
        return false;
    sigaddset(&interrupted->uc_sigmask, number);
    cc_mask_block_all(NULL);
    send_again(number);
    return true;
}

static void run_handler(int number, siginfo_t *details, void *context)
{
    cc_handler *apps = asked[number].handler;
    if (asked[number].action.sa_flags & (int)SA_RESETHAND)
        cc_handlers_change(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    cc_death_before_handler(&(cc_arrival){number, is_fault(details) ? details : NULL, context},
                            cc_runtime_has((uintptr_t)apps));
    apps(number, details, context); /* a handler of one parameter ignores the others */
    cc_death_after_handler();
}

static void at_default(int number, siginfo_t *details, void *context);

/* It leaves the process to the fate that it would have had with no witness, so that a core dump,
 * createdump and a debugger all see the fault itself. */
static void on_crash(int number, siginfo_t *details, void *context)
{
    cc_stack_give_up_walk();
    int saved_errno = errno;
    cc_death_note_crash(&(cc_arrival){number, is_fault(details) ? details : NULL, context});
    struct sigaction current;
    cc_real_sigaction(number, &(struct sigaction){.sa_handler = SIG_DFL}, &current);
    /* Called by the runtime's handler, the default is only restored, as the runtime would do. */
    if (!is_fault(details) &&
        (current.sa_sigaction == on_crash || current.sa_sigaction == at_default))
        send_again(number);
    errno = saved_errno;
}

static void at_default(int number, siginfo_t *details, void *context)
{
    cc_stack_give_up_walk();
    if (!is_trapped(number, details, context) && !postpone(number, details, context))
        on_crash(number, details, context);
}

static void before_handler(int number, siginfo_t *details, void *context)
{
    cc_stack_give_up_walk();
    if (is_trapped(number, details, context) || postpone(number, details, context))
        return;
    if (was_blocked(number, context)) {
        on_crash(number, details, context);
        return;
    }
    if (asked[number].action.sa_flags & SA_ONSTACK || !cc_has_changed_stack(context)) {
        run_handler(number, details, context);
        return;
    }
    /* With no room on the thread's own stack, the kernel would have run no handler. */
    if (cc_stack_has_overflowed(
            &(cc_arrival){number, is_fault(details) ? details : NULL, context}) ||
        !cc_relay_send(run_handler, details, context, &asked[number].kernels_mask))
        on_crash(number, details, context);
}

static struct sigaction for_kernel(int number, const struct sigaction *action)
{
    if (action->sa_handler == SIG_DFL)
        return (struct sigaction){.sa_sigaction = at_default, .sa_flags = SA_SIGINFO | SA_ONSTACK};
    struct sigaction real = *action;
    if (action->sa_handler == SIG_IGN || action->sa_sigaction == on_crash)
        return real;
    real.sa_sigaction = before_handler;
    real.sa_flags = (action->sa_flags | SA_SIGINFO) & ~(int)SA_RESETHAND;
    real.sa_flags |= number == SIGSEGV ? SA_ONSTACK : 0;
    cc_mask_for_kernel(&real.sa_mask);
    /* So that a crash of the handler itself is seen too. */
    if (number == SIGSEGV && !(action->sa_flags & SA_NODEFER) &&
        !cc_runtime_has((uintptr_t)action->sa_handler)) {
        real.sa_flags |= SA_NODEFER;
        sigaddset(&real.sa_mask, CC_STANDS_FOR_SIGSEGV);
    }
    return real;
}

static int change_crash_action(int number, const struct sigaction *action,
                               struct sigaction *earlier)
{
    struct sigaction before = asked[number].action;
    struct sigaction real;
    if (action) {
        real = for_kernel(number, action);
        if (real.sa_sigaction == before_handler)
            asked[number].handler = action->sa_sigaction;
        asked[number].action = *action;
        asked[number].kernels_mask = real.sa_mask;
    }
    int result = cc_real_sigaction(number, action ? &real : NULL, earlier);
    if (result == 0 && earlier &&
        (earlier->sa_sigaction == before_handler || earlier->sa_sigaction == at_default))
        *earlier = before;
    return result;
}

/* For the witness's own signal. Only code that takes every signal asks for it. */
static int pretend_change(int number, const struct sigaction *action, struct sigaction *earlier)
{
    struct sigaction before = asked[number].action;
    if (action)
        asked[number].action = *action;
    if (earlier)
        *earlier = before;
    return 0;
}

int cc_handlers_change(int number, const struct sigaction *action, struct sigaction *earlier)
{
    /* The child of a vfork shares this memory, and resets its handlers. */
    if (!cc_death_is_watched())
        return cc_real_sigaction(number, action, earlier);
    if (is_crash(number))
        return change_crash_action(number, action, earlier);
    if (number == SIGSTKFLT)
        return pretend_change(number, action, earlier);
    struct sigaction real;
    if (action) {
        real = *action;
        cc_mask_for_kernel(&real.sa_mask);
    }
    int result = cc_real_sigaction(number, action ? &real : NULL, earlier);
    if (result == 0 && earlier)
        cc_mask_for_app(&earlier->sa_mask);
    return result;
}

void cc_handlers_watch(void)
{
    const struct sigaction ours = {.sa_sigaction = on_crash, .sa_flags = SA_SIGINFO | SA_ONSTACK};
    for (size_t i = 0; i < sizeof crashes / sizeof *crashes; i++) {
        struct sigaction earlier;
        if (cc_real_sigaction(crashes[i], NULL, &earlier) == 0 && earlier.sa_handler == SIG_DFL)
            cc_real_sigaction(crashes[i], &ours, NULL);
    }
}

static bool is_taken(int number)
{
    return (is_crash(number) || number == SIGSTKFLT) && cc_death_is_watched();
}

/* The C library's two kinds of signal() do not come through sigaction(). */
static sighandler_t install(int number, sighandler_t function, int flags)
{
    struct sigaction earlier;
    const struct sigaction action = {.sa_handler = function, .sa_flags = flags};
    return cc_handlers_change(number, &action, &earlier) == 0 ? earlier.sa_handler : SIG_ERR;
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's are reserved

static _Atomic uintptr_t next_signal;

__attribute__((constructor)) static void find_signal(void)
{
    (void)CC_NEXT(signal);
}

CC_EXPORT sighandler_t signal(int number, sighandler_t function)
{
    if (is_taken(number))
        return install(number, function, SA_RESTART);
    return CC_NEXT(signal)(number, function);
}

#if !CC_ON_MUSL
static _Atomic uintptr_t next___sysv_signal;

__attribute__((constructor)) static void find_sysv_signal(void)
{
    (void)CC_NEXT(__sysv_signal);
}

/* What signal() means under -std=c17. */
CC_EXPORT sighandler_t __sysv_signal(int number, sighandler_t function)
{
    if (is_taken(number))
        return install(number, function, (int)SA_RESETHAND | SA_NODEFER);
    return CC_NEXT(__sysv_signal)(number, function);
}
#endif

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
