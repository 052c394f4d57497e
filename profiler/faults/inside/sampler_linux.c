/* A sampler that a timer's signal drives. */
#include <signal.h>
#include <sys/time.h>
#include <ucontext.h>

#include "faults/inside/sampler.h"

enum {
    TICK_MICROSECONDS = 4000
};

static void note_address(int number, siginfo_t *details, void *context)
{
    (void)number, (void)details;
    const mcontext_t *registers = &((ucontext_t *)context)->uc_mcontext;
#ifdef __aarch64__
    cc_faulty_sampler_note_address(registers->pc);
#else
    cc_faulty_sampler_note_address((uintptr_t)registers->gregs[REG_RIP]);
#endif
}

static HRESULT start_timer(void)
{
    struct sigaction action = {.sa_sigaction = note_address, .sa_flags = SA_SIGINFO | SA_RESTART};
    struct itimerval ticks = {{0, TICK_MICROSECONDS}, {0, TICK_MICROSECONDS}};
    if (sigaction(SIGPROF, &action, NULL) != 0 || setitimer(ITIMER_PROF, &ticks, NULL) != 0)
        return E_FAIL;
    return cc_faulty_sampler_start_naming_addresses();
}

static HRESULT stop_timer(ICorProfilerCallback11 *self)
{
    setitimer(ITIMER_PROF, &(struct itimerval){0}, NULL);
    return cc_faulty_sampler_stop(self);
}

static const cc_fault faults[] = {
    {"name-signalled-address", CC_SAMPLER(start_timer, stop_timer)},
    {0},
};
CC_REGISTER_FAULTS(faults)
