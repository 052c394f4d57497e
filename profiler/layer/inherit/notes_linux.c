#include "layer/inherit/notes_linux.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

/* A copy, since the app may change its environment. */
static char prefix[PATH_MAX];
static _Atomic uintptr_t next_sigaction;

void cc_notes_start(void)
{
    (void)CC_NEXT(sigaction);
    const char *given = getenv("CORCHECK_WITNESS");
    if (given && strlen(given) < sizeof prefix)
        memcpy(prefix, given, strlen(given) + 1);
}

int cc_notes_open(pid_t process, const char *suffix, int flags)
{
    if (!prefix[0])
        return -1;
    char path[strlen(prefix) + CC_LONGEST_NUMBER + strlen(suffix) + 1];
    stpcpy(cc_put_number(stpcpy(path, prefix), process), suffix);
    /* Not open(), at which a thread can be cancelled. */
    return (int)syscall(SYS_openat, AT_FDCWD, path, flags | O_WRONLY | O_CLOEXEC, 0666);
}

void cc_notes_append(pid_t process, const char *lines, size_t size)
{
    int file = cc_notes_open(process, "", O_APPEND);
    if (file >= 0) {
        syscall(SYS_write, file, lines, size);
        syscall(SYS_close, file);
    }
}

uintptr_t cc_next_function(_Atomic uintptr_t *known, const char *name)
{
    /* Another library's constructor may come before ours. */
    if (!*known)
        *known = (uintptr_t)dlsym(RTLD_NEXT, name);
    return *known;
}

int cc_real_sigaction(int number, const struct sigaction *action, struct sigaction *earlier)
{
    return CC_NEXT(sigaction)(number, action, earlier);
}
