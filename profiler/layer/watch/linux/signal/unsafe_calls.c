#include "layer/watch/linux/signal/unsafe_calls.h"

#include <errno.h>
#include <string.h>

#include "layer/core/report.h"
#include "layer/watch/linux/signal/names.h"
#include "layer/watch/linux/signal/runs.h"

typedef enum hazard {
    HEAP,
    LOCK,
    TIMED_LOCK,
    STDIO,
    FORMAT,
    LOADER,
    UNWINDER,
    INNER_LOCK,
    GUARD,
    EXIT,
    JUMP,
    NONE
} hazard;

static const struct {
    const char *reason;
    bool is_mild;
} hazards[] = {
    [HEAP] = {"the interrupted thread may be inside the allocator"},
    [LOCK] = {"the interrupted thread may hold that lock"},
    [TIMED_LOCK] = {"it waits out its limit if the interrupted thread holds that lock", true},
    [STDIO] = {"stdio takes locks and allocates"},
    [FORMAT] = {"it allocates for some formats and widths", true},
    [LOADER] = {"it takes the dynamic loader's lock"},
    [UNWINDER] = {"on musl and before glibc 2.35, the unwinder takes the dynamic loader's lock",
                  true},
    [INNER_LOCK] = {"it can wait for a lock inside the C library"},
    [GUARD] = {"it waits for ever if the interrupted thread is initialising the same variable"},
    [EXIT] = {"it runs exit handlers and flushes stdio"},
};

static const struct {
    const char *name;
    hazard hazard;
} functions[] = {
    {"__cxa_guard_acquire", GUARD},
    {"_Unwind_Backtrace", UNWINDER},
#define CC_UNSAFE(hazard, name) {#name, hazard},
#include "layer/watch/functions/linux/unsafe.h"
};

static hazard hazard_of(const char *function)
{
    for (size_t i = 0; i < CC_LENGTH(functions); i++) {
        if (*functions[i].name == *function && strcmp(functions[i].name, function) == 0)
            return functions[i].hazard;
    }
    return NONE;
}

/* One call of the subject's is one finding, however many more the C library makes for it. */
static void report(const char *function, hazard danger, const cc_blame *blame)
{
    bool is_crash = cc_is_crash_signal(blame->run.number);
    const char *how = blame->is_last_call ? " in a tail call" : "";
    if (blame->through_loader && danger == HEAP)
        how =
            " through the dynamic loader, as a thread's first use of a thread-local variable does";
    else if (danger == GUARD)
        how = " to initialise a static variable";
    cc_report((cc_finding){CC_RULE_signal_unsafe_call, .stack = blame->stack,
                           .harmless = is_crash || hazards[danger].is_mild, .of_no_callback = true},
              "the %s handler calls %s%s: %s", cc_signal_name(blame->run.number), function, how,
              is_crash
                  ? "the process may hang if the fault came inside the C library, or under a lock"
                  : hazards[danger].reason);
}

__attribute__((noinline)) static void check(const char *function, cc_caller caller)
{
    hazard danger = hazard_of(function);
    cc_thread_run.has_jumped |= danger == JUMP;
    if (danger >= JUMP)
        return;
    int saved_errno = errno;
    cc_blame blame = cc_blame_for(caller);
    /* An allocation and its release are one mistake. And after any dlopen, the next use of a
     * thread-local variable has the loader free a null pointer. */
    bool is_free = strcmp(function, "free") == 0;
    if (blame.run.handler && !(is_free && (blame.through_loader || cc_thread_run.has_allocated))) {
        cc_thread_run.has_allocated |= danger == HEAP && !is_free;
        report(function, danger, &blame);
    }
    errno = saved_errno;
}

void cc_check_call_in_handler(const char *function, cc_caller caller)
{
    /* A report takes a lock, and the layer may hold it. */
    if (cc_thread_run.run && !cc_are_signals_held())
        check(function, caller);
}
