#include "layer/inherit/linux/masks.h"

#include <poll.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/select.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "layer/inherit/notes_linux.h"
#include "os/linux/libc.h"
#include "os/thread.h"

typedef int mask_function(int how, const sigset_t *set, sigset_t *earlier);

#if !CC_ON_MUSL
/* What _FORTIFY_SOURCE makes of ppoll. */
// NOLINTNEXTLINE(bugprone-reserved-identifier): the C library chose the name
CC_EXPORT int __ppoll_chk(struct pollfd *files, nfds_t count, const struct timespec *limit,
                          const sigset_t *set, size_t room);
static _Atomic uintptr_t next___ppoll_chk;
#endif

static const int faults[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE};
static _Atomic uintptr_t next_pthread_sigmask, next_sigprocmask;
static _Atomic uintptr_t next_sigsuspend, next_pselect, next_ppoll, next_epoll_pwait;
#if CC_GLIBC_SINCE(35)
static _Atomic uintptr_t next_epoll_pwait2;
#endif
static _Atomic bool is_watching;

void cc_masks_start(void)
{
    (void)CC_NEXT(pthread_sigmask), (void)CC_NEXT(sigprocmask);
    (void)CC_NEXT(sigsuspend), (void)CC_NEXT(pselect), (void)CC_NEXT(ppoll);
    (void)CC_NEXT(epoll_pwait);
#if !CC_ON_MUSL
    (void)CC_NEXT(__ppoll_chk);
#endif
#if CC_GLIBC_SINCE(35)
    (void)CC_NEXT(epoll_pwait2);
#endif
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

static const sigset_t *for_kernel(const sigset_t *set, sigset_t *room)
{
    if (!set)
        return NULL;
    *room = *set;
    cc_mask_for_kernel(room);
    return room;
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

/* A handler that ends one of these waits runs under the wait's mask. */
CC_EXPORT int sigsuspend(const sigset_t *set)
{
    sigset_t real;
    return CC_NEXT(sigsuspend)(for_kernel(set, &real));
}

CC_EXPORT int pselect(int count, fd_set *reading, fd_set *writing, fd_set *failing,
                      const struct timespec *limit, const sigset_t *set)
{
    sigset_t real;
    return CC_NEXT(pselect)(count, reading, writing, failing, limit, for_kernel(set, &real));
}

CC_EXPORT int ppoll(struct pollfd *files, nfds_t count, const struct timespec *limit,
                    const sigset_t *set)
{
    sigset_t real;
    return CC_NEXT(ppoll)(files, count, limit, for_kernel(set, &real));
}

#if !CC_ON_MUSL
int __ppoll_chk(struct pollfd *files, nfds_t count, const struct timespec *limit,
                const sigset_t *set, size_t room)
{
    sigset_t real;
    return CC_NEXT(__ppoll_chk)(files, count, limit, for_kernel(set, &real), room);
}
#endif

CC_EXPORT int epoll_pwait(int file, struct epoll_event *events, int room, int limit,
                          const sigset_t *set)
{
    sigset_t real;
    return CC_NEXT(epoll_pwait)(file, events, room, limit, for_kernel(set, &real));
}

#if CC_GLIBC_SINCE(35)
CC_EXPORT int epoll_pwait2(int file, struct epoll_event *events, int room,
                           const struct timespec *limit, const sigset_t *set)
{
    sigset_t real;
    return CC_NEXT(epoll_pwait2)(file, events, room, limit, for_kernel(set, &real));
}
#endif

#if CC_GLIBC_SINCE(32)
CC_EXPORT int pthread_attr_setsigmask_np(pthread_attr_t *attributes, const sigset_t *set)
{
    static _Atomic uintptr_t next_pthread_attr_setsigmask_np;
    sigset_t real;
    return CC_NEXT(pthread_attr_setsigmask_np)(attributes, for_kernel(set, &real));
}
#endif

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
