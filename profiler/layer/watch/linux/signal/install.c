/* Keeps a stand-in installed for each handler of the subject's, and hides it from the subject.
 *
 * The runtime is shown the stand-in, so that the handler is watched when the runtime chains to it.
 * The subject is shown a relay for another's handler, so that the layer sees it chain. */
#include <errno.h>
#include <unistd.h>

#include "layer/core/part.h"
#include "layer/core/report.h"
#include "layer/core/thread.h"
#include "layer/watch/intercept.h"
#include "layer/watch/linux/signal/chain.h"
#include "layer/watch/linux/signal/delivery.h"
#include "layer/watch/linux/signal/names.h"
#include "layer/watch/linux/signal/runs.h"
#include "layer/watch/linux/signal/unsafe_calls.h"
#include "os/stacks/libraries.h"

#define AS_HANDLER(function) ((cc_handler *)(cc_function *)(function))
#define AS_PLAIN(function) ((cc_plain_handler *)(cc_function *)(function))

static bool is_on;
static pid_t process;
static atomic_bool is_shut_down;
static cc_libc_sigaction *next_sigaction;
static cc_libc_sigignore *next_sigignore;
static cc_libc_pthread_kill *next_pthread_kill;

static bool is_function(cc_handler *handler)
{
    cc_plain_handler *plain = AS_PLAIN(handler);
    return plain != SIG_DFL && plain != SIG_IGN && plain != SIG_ERR && plain != SIG_HOLD;
}

static bool is_subjects(cc_handler *handler)
{
    return is_function(handler) && cc_owner_of_code((uintptr_t)handler) == CC_OWNER_SUBJECT;
}

static const cc_stand_in *stand_in_that(cc_behaviour *behaviour, cc_handler *function)
{
    const cc_stand_in *found = cc_stand_in_at(function);
    return found && found->behaviour == behaviour ? found : NULL;
}

/* A child of vfork shares the layer's memory, and runs no fork handler. */
static bool is_child(void)
{
    return cc_are_deliveries_stopped() || getpid() != process;
}

static struct sigaction for_kernel(struct sigaction action)
{
    const cc_stand_in *relay = stand_in_that(cc_relay, action.sa_sigaction);
    if (relay) {
        action.sa_sigaction = relay->handler;
    } else if (!cc_are_deliveries_stopped() && is_subjects(action.sa_sigaction)) {
        /* After SA_RESETHAND has struck, nothing would tell that the flag was ours. */
        bool adds = !((unsigned)action.sa_flags & (SA_SIGINFO | SA_RESETHAND));
        cc_handler *stand_in = cc_stand_in_for((cc_stand_in){
            cc_deliver, action.sa_sigaction, adds || action.sa_flags & SA_SIGINFO, adds});
        action.sa_sigaction = stand_in ? stand_in : action.sa_sigaction;
        action.sa_flags |= stand_in && adds ? SA_SIGINFO : 0;
        cc_subject_has_handlers = true;
        cc_look_on(cc_check_call_in_handler);
    }
    return action;
}

/* Says whether the handler is the subject's. */
static bool unwrap(struct sigaction *action)
{
    const cc_stand_in *own = stand_in_that(cc_deliver, action->sa_sigaction);
    if (own) {
        action->sa_sigaction = own->handler;
        action->sa_flags &= own->adds_details ? ~SA_SIGINFO : ~0;
    }
    return own;
}

static struct sigaction for_subject(int number, struct sigaction action)
{
    if (unwrap(&action) || !is_function(action.sa_sigaction) || is_subjects(action.sa_sigaction))
        return action;
    cc_chain_note_read(number);
    cc_handler *relay = cc_stand_in_for((cc_stand_in){cc_relay, .handler = action.sa_sigaction});
    action.sa_sigaction = relay ? relay : action.sa_sigaction;
    return action;
}

/* `before` and `after` are the kernel's. */
static void note_change(int number, cc_handler *before, cc_handler *after)
{
    if (is_child() || cc_are_signals_held())
        return;
    cc_checked(CC_RULE_signal_not_chained);
    bool is_own = stand_in_that(cc_deliver, after);
    if (!is_own && is_function(after)) {
        cc_chain_note_restored(number);
        return;
    }
    if (!cc_stand_in_at(before))
        cc_chain_note_replaced(number, before);
    if (is_own)
        cc_chain_note_installed(number);
    else
        cc_chain_note_dropped(number, AS_PLAIN(after) == SIG_IGN ? "SIG_IGN" : "SIG_DFL",
                              is_shut_down || cc_thread_run.run);
}

static int subjects_sigaction(int number, const struct sigaction *action, struct sigaction *earlier)
{
    struct sigaction after = action ? for_kernel(*action) : (struct sigaction){0}, before;
    if (next_sigaction(number, action ? &after : NULL, &before) != 0)
        return -1;
    int saved_errno = errno;
    if (earlier)
        *earlier = for_subject(number, before);
    if (action)
        note_change(number, before.sa_sigaction, after.sa_sigaction);
    errno = saved_errno;
    return 0;
}

static int anyones_sigaction(int number, const struct sigaction *action, struct sigaction *earlier)
{
    uintptr_t caller = (uintptr_t)__builtin_return_address(0);
    /* The layer asks on behalf of its rules, or the subject has ended a function with the call. */
    bool is_layers = cc_libraries[cc_known_library_at(caller)].owner == CC_OWNER_LAYER;
    /* The runtime resets the handlers in each child that it starts. */
    if (!is_layers && number == SIGCHLD && getpid() != process)
        cc_chain_note_child(getpid());
    if (action && (stand_in_that(cc_relay, action->sa_sigaction) ||
                   (!is_child() && is_subjects(action->sa_sigaction))))
        return subjects_sigaction(number, action, earlier);
    int result = next_sigaction(number, action, earlier);
    if (result == 0 && earlier && !action && is_layers)
        unwrap(earlier);
    return result;
}

/* The C library chooses the flags, so the stand-in follows once it has. */
static cc_plain_handler *install_plainly(cc_libc_signal *install, int number,
                                         cc_plain_handler *handler)
{
    const cc_stand_in *relay = stand_in_that(cc_relay, AS_HANDLER(handler));
    struct sigaction before = {.sa_handler =
                                   install(number, relay ? AS_PLAIN(relay->handler) : handler)};
    if (before.sa_handler == SIG_ERR)
        return SIG_ERR;
    int saved_errno = errno;
    cc_handler *after = relay ? relay->handler : AS_HANDLER(handler);
    struct sigaction now;
    if (is_subjects(after) && CC_REAL(sigaction)(number, NULL, &now) == 0 &&
        now.sa_sigaction == after) {
        now = for_kernel(now);
        CC_REAL(sigaction)(number, &now, NULL);
        after = now.sa_sigaction;
    }
    cc_plain_handler *earlier = for_subject(number, before).sa_handler;
    if (handler != SIG_HOLD)
        note_change(number, before.sa_sigaction, after);
    errno = saved_errno;
    return earlier;
}

/* Whoever gets a handler back from these calls it with one argument, which no stand-in expects. */
static cc_plain_handler *install_for_anyone(cc_libc_signal *install, int number,
                                            cc_plain_handler *handler)
{
    if (!is_child() && is_subjects(AS_HANDLER(handler)))
        return install_plainly(install, number, handler);
    struct sigaction before = {.sa_handler = install(number, handler)};
    unwrap(&before);
    return before.sa_handler;
}

#define PLAIN_INSTALLERS(each)                                                                     \
    each(signal) each(bsd_signal) each(ssignal) each(sysv_signal) each(__sysv_signal) each(sigset)

#define DEFINE(name)                                                                               \
    static cc_libc_signal *unused_##name, *next_##name;                                            \
    static cc_plain_handler *subjects_##name(int number, cc_plain_handler *handler)                \
    {                                                                                              \
        return install_plainly(next_##name, number, handler);                                      \
    }                                                                                              \
    static cc_plain_handler *anyones_##name(int number, cc_plain_handler *handler)                 \
    {                                                                                              \
        return install_for_anyone(next_##name, number, handler);                                   \
    }
PLAIN_INSTALLERS(DEFINE)

static int watch_sigignore(int number)
{
    struct sigaction before;
    if (CC_REAL(sigaction)(number, NULL, &before) != 0 || next_sigignore(number) != 0)
        return -1;
    note_change(number, before.sa_sigaction, AS_HANDLER(SIG_IGN));
    return 0;
}

static int watch_pthread_kill(pthread_t thread, int number)
{
    cc_chain_note_sent(thread, number, (uintptr_t)__builtin_return_address(0));
    return next_pthread_kill(thread, number);
}

static void start(void)
{
    is_on = cc_is_watched(CC_WATCH_SIGNAL);
    if (!is_on)
        return;
    process = getpid();
    cc_signal_names_start();
    cc_runs_start();
    cc_at_fork_in_child(cc_deliveries_stop);
    /* The subject's calls pass over the wrappers for anyone's that this file has. */
    static cc_libc_sigaction *unused;
    CC_INTERCEPT(sigaction, CC_ANYONE_CHECK, anyones_sigaction, &next_sigaction);
    CC_INTERCEPT(sigaction, CC_SUBJECT_PROVIDE, subjects_sigaction, &unused);
#define INTERCEPT(name)                                                                            \
    CC_INTERCEPT(name, CC_ANYONE_CHECK, anyones_##name, &next_##name);                             \
    CC_INTERCEPT(name, CC_SUBJECT_PROVIDE, subjects_##name, &unused_##name);
    PLAIN_INSTALLERS(INTERCEPT)
    CC_INTERCEPT(sigignore, CC_SUBJECT_CHECK, watch_sigignore, &next_sigignore);
    CC_INTERCEPT(pthread_kill, CC_ANYONE_CHECK, watch_pthread_kill, &next_pthread_kill);
}

static void look_for_missed_handlers(cc_call *callback)
{
    static bool is_told[NSIG];
    is_shut_down = callback->activity == CC_ON_Shutdown;
    size_t missed = 0;
    for (int number = 1; number < NSIG && is_on; number++) {
        struct sigaction now;
        if (!is_told[number] && CC_REAL(sigaction)(number, NULL, &now) == 0) {
            is_told[number] = is_subjects(now.sa_sigaction);
            missed += is_told[number];
        }
    }
    if (missed > 0)
        cc_say_unwatched("signal", "handlers that were installed past the C library's sigaction",
                         missed);
}

static const cc_observer observers[] = {
    {CC_NOTE_EFFECTS, look_for_missed_handlers, CC_ONLY(CC_ON_EITHER_INITIALIZE)},
    {CC_NOTE_CALLBACK, look_for_missed_handlers, CC_ONLY(CC_ON_Shutdown)},
    {0},
};
CC_REGISTER_PART(CC_NOTHING_TO_FORGET, .observers = observers, .start = start)
