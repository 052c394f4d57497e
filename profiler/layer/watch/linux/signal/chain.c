#include "layer/watch/linux/signal/chain.h"

#include <ucontext.h>

#include "layer/core/report.h"
#include "layer/core/thread.h"
#include "layer/watch/linux/signal/names.h"
#include "os/stacks/libraries.h"

#if defined(__x86_64__)
#define PROGRAM_COUNTER(context) ((context)->uc_mcontext.gregs[REG_RIP])
#else
#define PROGRAM_COUNTER(context) ((context)->uc_mcontext.pc)
#endif

enum {
    NULL_REFERENCES_END = 64 << 10,
    REMEMBERED = 64
};

typedef struct chain {
    cc_handler *_Atomic displaced; /* the runtime's, while the subject has taken its place */
    _Atomic cc_stack replaced_at;
    atomic_bool was_read, is_proven, is_accused;
    _Atomic cc_finding_number standing;
} chain;

static chain chains[NSIG];
static _Atomic pthread_t signalled[REMEMBERED];
static _Atomic pid_t children[REMEMBERED];
static atomic_uint signalled_count;

/* Null if the app can do without the runtime's handler. */
static const char *harm_of_losing(int number)
{
    if (number == SIGRTMIN)
        return "a collection waits for ever for a thread in a loop";
    switch (number) {
    case SIGSEGV:
        return "a null reference no longer becomes an exception";
    case SIGFPE:
        return "a division by zero no longer becomes an exception";
    case SIGCHLD:
        return "the app does not learn that a child process has ended";
    case SIGTERM:
    case SIGINT:
    case SIGQUIT:
    case SIGHUP:
        return "the app does not end as it should when it is told to";
    default:
        return NULL;
    }
}

static const char *consequence(int number)
{
    const char *harm = harm_of_losing(number);
    return harm ? harm : "the runtime and the app no longer see that signal";
}

static cc_finding finding_at(cc_stack stack, int number)
{
    return (cc_finding){CC_RULE_signal_not_chained, .stack = stack, .detail = (uint64_t)number,
                        .harmless = !harm_of_losing(number), .of_no_callback = true};
}

static bool may_accuse(chain *of)
{
    return !cc_are_signals_held() && !atomic_exchange(&of->is_accused, true);
}

static void acquit(chain *of)
{
    of->is_proven = true;
    cc_finding_number standing = cc_are_signals_held() ? 0 : atomic_exchange(&of->standing, 0);
    if (standing)
        cc_withdraw(standing);
}

/* Another thread may have found the proof meanwhile. */
static void let_stand(chain *of, cc_finding_number number)
{
    of->standing = number;
    if (of->is_proven)
        acquit(of);
}

void cc_chain_note_read(int number)
{
    chains[number].was_read = true;
}

void cc_chain_note_replaced(int number, cc_handler *earlier)
{
    chain *of = &chains[number];
    unsigned library = cc_known_library_at((uintptr_t)earlier);
    /* A handler of the layer's own passes signals on to the runtime's. */
    cc_owner owner = cc_libraries[library].owner;
    bool is_runtimes = library != 0 && (owner == CC_OWNER_RUNTIME || owner == CC_OWNER_LAYER);
    if (!is_runtimes)
        return;
    of->replaced_at = cc_stack_here();
    of->is_proven = false;
    of->is_accused = of->standing != 0;
    of->displaced = earlier;
}

void cc_chain_note_dropped(int number, const char *disposition, bool is_final)
{
    chain *of = &chains[number];
    if (!atomic_exchange(&of->displaced, NULL) || is_final || of->standing)
        return;
    of->is_proven = of->is_accused = false;
    if (may_accuse(of))
        let_stand(of, cc_report_for_now(finding_at(cc_stack_here(), number),
                                        "the runtime's %s handler is replaced by %s, and not "
                                        "restored: %s",
                                        cc_signal_name(number), disposition, consequence(number)));
}

void cc_chain_note_installed(int number)
{
    chain *of = &chains[number];
    if (of->displaced && !of->was_read && may_accuse(of))
        cc_report(finding_at(of->replaced_at, number),
                  "the runtime's %s handler is replaced, and not saved: %s", cc_signal_name(number),
                  consequence(number));
}

void cc_chain_note_chained(int number)
{
    if (!chains[number].is_proven || chains[number].standing)
        acquit(&chains[number]);
}

void cc_chain_note_restored(int number)
{
    chains[number].displaced = NULL;
    acquit(&chains[number]);
}

void cc_chain_note_sent(pthread_t thread, int number, uintptr_t sender)
{
    if (number != SIGRTMIN || !chains[number].displaced || chains[number].is_proven)
        return;
    unsigned library = cc_known_library_at(sender);
    if (library != 0 && cc_libraries[library].owner == CC_OWNER_RUNTIME)
        signalled[signalled_count++ % REMEMBERED] = thread;
}

void cc_chain_note_child(pid_t child)
{
    children[child % REMEMBERED] = child;
}

static bool was_signalled(void)
{
    for (size_t i = 0; i < REMEMBERED; i++) {
        pthread_t self = pthread_self();
        if (atomic_compare_exchange_strong(&signalled[i], &self, 0))
            return true;
    }
    return false;
}

/* Only what cannot be the subject's own business. */
static bool is_for_runtime(int number, const siginfo_t *details, const ucontext_t *context)
{
    if (number == SIGTERM || number == SIGINT || number == SIGQUIT)
        return true;
    if (!details || !context)
        return false;
    if (number == SIGRTMIN)
        return details->si_code == SI_TKILL && was_signalled();
    if (details->si_code <= 0)
        return false;
    if (number == SIGCHLD)
        return children[details->si_pid % REMEMBERED] == details->si_pid;
    bool is_exception = number == SIGFPE ||
                        (number == SIGSEGV && (uintptr_t)details->si_addr < NULL_REFERENCES_END);
    uintptr_t code = (uintptr_t)PROGRAM_COUNTER(context);
    return is_exception && code >= NULL_REFERENCES_END && cc_known_library_at(code) == 0;
}

bool cc_chain_is_owed(cc_handler *handler, int number, const siginfo_t *details,
                      const void *context)
{
    chain *of = &chains[number];
    if (!of->displaced || of->is_proven || !is_for_runtime(number, details, context))
        return false;
    /* Beforehand, since the handler may end the process. */
    if (may_accuse(of)) {
        cc_finding finding = finding_at(cc_stack_of(&(uintptr_t){(uintptr_t)handler}, 1), number);
        finding.related = (const cc_related[]){{"installed at", of->replaced_at}, {0}};
        let_stand(of, cc_report_for_now(finding,
                                        "the %s handler does not pass the runtime's signal on to "
                                        "the handler that it replaced: %s",
                                        cc_signal_name(number), consequence(number)));
    }
    return true;
}

void cc_chain_make_up(int number, siginfo_t *details, void *context)
{
    /* A request to end may yet be passed on from one of the subject's threads. */
    bool is_urgent = number != SIGTERM && number != SIGINT && number != SIGQUIT;
    cc_handler *displaced = chains[number].displaced;
    if (is_urgent && displaced && !chains[number].is_proven)
        displaced(number, details, context);
}
