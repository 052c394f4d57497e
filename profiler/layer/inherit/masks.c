#include "layer/inherit/masks.h"

#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "layer/inherit/notes.h"
#include "os/thread.h"

typedef int mask_function(int how, const sigset_t *set, sigset_t *earlier);

static const int faults[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE};
static _Atomic uintptr_t next_pthread_sigmask, next_sigprocmask;
static _Atomic bool is_watching;

void cc_masks_start(void)
{
    (void)CC_NEXT(pthread_sigmask), (void)CC_NEXT(sigprocmask);
}

void cc_masks_watch(void)
{
    is_watching = true;
    /* The process may have inherited a mask. */
    sigset_t mask;
    sigemptyset(&mask);
    cc_mask_really(SIG_BLOCK, NULL, &mask);
    cc_mask_for_kernel(&mask);
    cc_mask_really(SIG_SETMASK, &mask, NULL);
}

void cc_mask_for_kernel(sigset_t *set)
{
    if (!sigismember(set, SIGSEGV))
        sigdelset(set, CC_STANDS_FOR_SIGSEGV);
    for (size_t i = 0; is_watching && i < sizeof faults / sizeof *faults; i++) {
        if (sigismember(set, CC_STANDS_FOR_SIGSEGV))
            sigdelset(set, faults[i]);
    }
}

void cc_mask_for_app(sigset_t *set)
{
    if (sigismember(set, CC_STANDS_FOR_SIGSEGV))
        sigaddset(set, SIGSEGV);
    /* A handler of SIGSEGV has the stand-in alone. Nobody names SIGSYS unless to name them all. */
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++) {
        if (sigismember(set, CC_STANDS_FOR_SIGSEGV) && sigismember(set, SIGSYS))
            sigaddset(set, faults[i]);
    }
}

void cc_mask_really(int how, const sigset_t *set, sigset_t *earlier)
{
    syscall(SYS_rt_sigprocmask, how, set, earlier, NSIG / 8);
}

void cc_mask_block_all(sigset_t *earlier)
{
    sigset_t all;
    memset(&all, 0xff, sizeof all);
    cc_mask_really(SIG_BLOCK, &all, earlier);
}

static int change_mask(mask_function *next, int how, const sigset_t *set, sigset_t *earlier)
{
    sigset_t real;
    if (set) {
        real = *set;
        if (how != SIG_UNBLOCK)
            cc_mask_for_kernel(&real);
        else if (sigismember(set, SIGSEGV))
            sigaddset(&real, CC_STANDS_FOR_SIGSEGV);
    }
    int result = next(how, set ? &real : NULL, earlier);
    if (result == 0 && earlier && is_watching)
        cc_mask_for_app(earlier);
    return result;
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's are reserved

CC_EXPORT int pthread_sigmask(int how, const sigset_t *set, sigset_t *earlier)
{
    return change_mask(CC_NEXT(pthread_sigmask), how, set, earlier);
}

CC_EXPORT int sigprocmask(int how, const sigset_t *set, sigset_t *earlier)
{
    return change_mask(CC_NEXT(sigprocmask), how, set, earlier);
}

#if __GLIBC_PREREQ(2, 32)
CC_EXPORT int pthread_attr_setsigmask_np(pthread_attr_t *attributes, const sigset_t *set)
{
    static _Atomic uintptr_t next_pthread_attr_setsigmask_np;
    sigset_t real;
    if (set) {
        real = *set;
        cc_mask_for_kernel(&real);
    }
    return CC_NEXT(pthread_attr_setsigmask_np)(attributes, set ? &real : NULL);
}
#endif

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
