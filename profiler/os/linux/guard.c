#include "os/guard.h"

#include <errno.h>
#include <signal.h>
#include <sys/mman.h>

#include "os/file.h"

#define UNBACKED (MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE)

static uintptr_t range_start;
static size_t range_size, page_size;
static cc_guard_trap *on_trap;
static struct sigaction earlier;

bool cc_is_guarded(uintptr_t address)
{
    return address - range_start < range_size;
}

/* The runtime turns faults in managed code into exceptions, so it must get all but ours. */
static void pass_on(int number, siginfo_t *details, void *context)
{
    if (earlier.sa_flags & SA_SIGINFO)
        earlier.sa_sigaction(number, details, context);
    else if (earlier.sa_handler != SIG_DFL && earlier.sa_handler != SIG_IGN)
        earlier.sa_handler(number);
    else
        sigaction(number, &earlier, NULL); /* the fault comes again, and ends the process */
}

static void on_fault(int number, siginfo_t *details, void *context)
{
    uintptr_t address = (uintptr_t)details->si_addr;
    int saved_errno = errno;
    bool ours = details->si_code == SEGV_ACCERR && cc_is_guarded(address) &&
                cc_guard_open((void *)(address - address % page_size), page_size);
    if (ours)
        on_trap(address);
    errno = saved_errno;
    if (!ours)
        pass_on(number, details, context);
}

void *cc_guard_reserve(size_t size, cc_guard_trap *trap)
{
    void *start = mmap(NULL, size, PROT_NONE, UNBACKED, -1, 0);
    if (start == MAP_FAILED)
        return NULL;
    /* A core dump would otherwise grow by all of it. */
    madvise(start, size, MADV_DONTDUMP);
    range_start = (uintptr_t)start;
    range_size = size;
    page_size = cc_page_size();
    on_trap = trap;

    sigaction(SIGSEGV, NULL, &earlier);
    struct sigaction ours = earlier; /* with the same mask, and on the same stack */
    ours.sa_sigaction = on_fault;
    ours.sa_flags |= SA_SIGINFO;
    sigaction(SIGSEGV, &ours, NULL);
    return start;
}

bool cc_guard_open(void *start, size_t size)
{
    return mprotect(start, size, PROT_READ | PROT_WRITE) == 0;
}

void cc_guard_close(void *start, size_t size)
{
    mprotect(start, size, PROT_NONE);
    madvise(start, size, MADV_DONTNEED);
}
