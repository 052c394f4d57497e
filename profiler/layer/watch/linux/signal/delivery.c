#include "layer/watch/linux/signal/delivery.h"

#include <errno.h>

#include "layer/core/report.h"
#include "layer/core/thread.h"
#include "layer/watch/intercept.h"
#include "layer/watch/linux/signal/chain.h"
#include "layer/watch/linux/signal/names.h"
#include "layer/watch/linux/signal/runs.h"
#include "log/events.h"

static bool is_stopped;
static atomic_bool is_logged[NSIG];
/* What errno was when the latest relay returned. */
static CC_THREAD_LOCAL volatile int relayed_errno;

void cc_deliveries_stop(void)
{
    is_stopped = true;
    cc_thread_run.run = NULL;
}

bool cc_are_deliveries_stopped(void)
{
    return is_stopped;
}

static bool is_signal(int number)
{
    return number > 0 && number < NSIG;
}

/* A handler that ran while the layer held a lock could need that lock, or stop the thread while
 * another needs it. Only a signal that comes straight from the kernel can be sent again. */
__attribute__((noinline)) static bool defer(const cc_stand_in *self, int number, siginfo_t *details,
                                            void *context)
{
    struct sigaction now;
    return self->has_details && details && context && !cc_is_crash_signal(number) &&
           CC_REAL(sigaction)(number, NULL, &now) == 0 &&
           cc_stand_in_at(now.sa_sigaction) == self && cc_defer_signal(number, details, context);
}

__attribute__((noinline)) static void count(int number)
{
    if (!is_logged[number] && !cc_are_signals_held() &&
        !atomic_exchange(&is_logged[number], true)) {
        cc_this_thread();
        cc_log_SignalHandled(cc_signal_name(number));
    }
    /* Counters for a thread that is ending would never be given back. */
    if (cc_current_thread) {
        cc_checked(CC_RULE_signal_unsafe_call);
        cc_checked(CC_RULE_signal_errno);
    }
}

__attribute__((noinline)) static void report_errno(cc_handler *handler, int number, int left)
{
    if (cc_are_signals_held())
        return;
    cc_report((cc_finding){CC_RULE_signal_errno,
                           .stack = cc_stack_of(&(uintptr_t){(uintptr_t)handler}, 1),
                           .harmless = cc_is_crash_signal(number), .contained = true,
                           .of_no_callback = true},
              "the %s handler returns with errno changed to %d, which the interrupted code may be "
              "about to read",
              cc_signal_name(number), left);
}

void cc_deliver(const cc_stand_in *self, int number, siginfo_t *details, void *context)
{
    if (is_stopped || !is_signal(number)) {
        self->handler(number, details, context);
        return;
    }
    if (cc_are_signals_held() && defer(self, number, details, context))
        return;
    /* The interrupted code may be about to unblock these, which would not outlast this handler. */
    uint64_t deferred = cc_are_signals_held() ? 0 : cc_thread_hold.deferred;
    cc_thread_hold.deferred &= ~deferred;
    int saved_errno = errno, outer_relayed = relayed_errno;
    count(number);
    bool is_owed =
        cc_chain_is_owed(self->handler, number, self->has_details ? details : NULL, context);

    errno = relayed_errno = saved_errno;
    cc_run_handler(self->handler, number, details, context);
    int left = errno;
    if (left != saved_errno && left != relayed_errno) {
        report_errno(self->handler, number, left);
        left = saved_errno;
    }
    relayed_errno = outer_relayed;
    cc_thread_hold.deferred |= deferred;
    errno = left;
    if (is_owed)
        cc_chain_make_up(number, details, context);
}

void cc_relay(const cc_stand_in *self, int number, siginfo_t *details, void *context)
{
    int saved_errno = errno;
    if (!is_stopped && is_signal(number))
        cc_chain_note_chained(number);
    errno = saved_errno;
    cc_run_hint outer = cc_thread_run;
    cc_thread_run.run = NULL;
    self->handler(number, details, context);
    cc_thread_run = outer;
    if (errno != saved_errno)
        relayed_errno = errno;
}
