#include "layer/inherit/overflow.h"

#include <stdatomic.h>
#include <stdint.h>
#include <ucontext.h>
#include <unistd.h>

#include "os/thread.h"

#if defined(__x86_64__)
#define STACK_POINTER(registers) ((registers)->gregs[REG_RSP])
#else
#define STACK_POINTER(registers) ((registers)->sp)
#endif

static void (*runtimes_handler)(int, siginfo_t *, void *);
static uintptr_t page_size;
static _Atomic pid_t overflowed; /* the runtime lets only the first such thread go on */
static mcontext_t registers;

static void on_fault(int number, siginfo_t *details, void *context)
{
    const mcontext_t *now = &((const ucontext_t *)context)->uc_mcontext;
    uintptr_t below_stack = (uintptr_t)STACK_POINTER(now) - page_size;
    pid_t none = 0;
    if ((uintptr_t)details->si_addr - below_stack < 2 * page_size &&
        atomic_compare_exchange_strong(&overflowed, &none, (pid_t)cc_thread_id()))
        registers = *now;
    runtimes_handler(number, details, context);
}

struct sigaction cc_overflow_watch(const struct sigaction *runtimes)
{
    page_size = (uintptr_t)sysconf(_SC_PAGESIZE);
    runtimes_handler = runtimes->sa_sigaction;
    struct sigaction ours = *runtimes;
    ours.sa_sigaction = on_fault;
    return ours;
}

void cc_overflow_hide(struct sigaction *action)
{
    if (action->sa_sigaction == on_fault)
        action->sa_sigaction = runtimes_handler;
}

const mcontext_t *cc_overflow_registers(void)
{
    return overflowed == (pid_t)cc_thread_id() ? &registers : NULL;
}
