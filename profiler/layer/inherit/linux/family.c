#include "layer/inherit/linux/family.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "layer/inherit/linux/death.h"
#include "layer/inherit/linux/exits.h"
#include "layer/inherit/notes_linux.h"
#include "os/thread.h"

static _Atomic uintptr_t next_wait4, next_waitid, next_kill, next_raise, next_exit, next__exit;

void cc_family_start(void)
{
    (void)CC_NEXT(wait4), (void)CC_NEXT(waitid), (void)CC_NEXT(kill), (void)CC_NEXT(raise);
    (void)CC_NEXT(exit), (void)CC_NEXT(_exit);
}

static void note_reaped(pid_t child, int status)
{
    cc_note note = cc_note_of("reaped");
    cc_note_number(&note, status);
    cc_note_write(&note, child);
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's are reserved

CC_EXPORT pid_t wait4(pid_t which, int *status, int options, struct rusage *usage)
{
    int own;
    status = status ? status : &own;
    pid_t child = CC_NEXT(wait4)(which, status, options, usage);
    if (child > 0 && WIFEXITED(*status))
        note_reaped(child, WEXITSTATUS(*status));
    else if (child > 0 && WIFSIGNALED(*status))
        note_reaped(child, -WTERMSIG(*status));
    return child;
}

CC_EXPORT pid_t wait3(int *status, int options, struct rusage *usage)
{
    return wait4(-1, status, options, usage);
}

CC_EXPORT pid_t waitpid(pid_t which, int *status, int options)
{
    return wait4(which, status, options, NULL);
}

CC_EXPORT pid_t wait(int *status)
{
    return wait4(-1, status, 0, NULL);
}

CC_EXPORT int waitid(idtype_t kind, id_t which, siginfo_t *details, int options)
{
    siginfo_t own;
    details = details ? details : &own;
    int result = CC_NEXT(waitid)(kind, which, details, options);
    if (result != 0 || details->si_pid == 0)
        return result;
    if (details->si_code == CLD_EXITED)
        note_reaped(details->si_pid, details->si_status);
    else if (details->si_code == CLD_KILLED || details->si_code == CLD_DUMPED)
        note_reaped(details->si_pid, -details->si_status);
    return result;
}

/* A negative target is a process group. The note comes first, since the sender may be in it. */
static int send_signal(pid_t target, int number, uintptr_t caller)
{
    if (number != 0 && target == getpid()) {
        cc_death_note_own_signal(number, caller);
    } else if (number != 0) {
        cc_note note = cc_note_of("sent");
        cc_note_number(&note, number);
        cc_note_number(&note, getpid());
        cc_note_number(&note, target ? target : -getpgrp());
        cc_note_write(&note, target > 0 ? target : CC_ANY_PROCESS);
    }
    return CC_NEXT(kill)(target, number);
}

CC_EXPORT int kill(pid_t target, int number)
{
    return send_signal(target, number, (uintptr_t)__builtin_return_address(0));
}

CC_EXPORT int killpg(pid_t group, int number)
{
    if (group < 0) {
        errno = EINVAL;
        return -1;
    }
    return send_signal(-group, number, (uintptr_t)__builtin_return_address(0));
}

CC_EXPORT int raise(int number)
{
    cc_death_note_own_signal(number, (uintptr_t)__builtin_return_address(0));
    return CC_NEXT(raise)(number);
}

CC_EXPORT void exit(int status)
{
    cc_death_note_exit(status, (uintptr_t)__builtin_return_address(0));
    cc_exits_begin(status);
    CC_NEXT(exit)(status);
    __builtin_unreachable();
}

CC_EXPORT void _exit(int status)
{
    cc_death_note_exit(status, (uintptr_t)__builtin_return_address(0));
    CC_NEXT(_exit)(status);
    __builtin_unreachable();
}

CC_EXPORT void _Exit(int status)
{
    cc_death_note_exit(status, (uintptr_t)__builtin_return_address(0));
    CC_NEXT(_exit)(status);
    __builtin_unreachable();
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
