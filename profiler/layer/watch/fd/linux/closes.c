/* Brings each way to close a descriptor before the rules. A close that they refuse seems to
 * succeed. */
#include <errno.h>
#include <limits.h>
#include <sys/syscall.h>

#include "layer/core/part.h"
#include "layer/watch/fd/rules.h"
#include "layer/watch/fd/table.h"
#include "layer/watch/intercept.h"
#include "os/linux/libc.h"

enum {
    ONLY_ON_EXEC = 4 /* CLOSE_RANGE_CLOEXEC */
};

static int of_stream(FILE *stream)
{
    int saved_errno = errno;
    int file = stream ? fileno(stream) : -1;
    errno = saved_errno;
    return file;
}

static int of_directory(DIR *directory)
{
    return directory ? dirfd(directory) : -1;
}

static bool close_one(bool by_subject, int file, const char *by)
{
    if (by_subject)
        return cc_subject_closes(file, by, true);
    cc_other_closes(file);
    return true;
}

/* To redirect a standard stream is no accident, and a free number may be chosen at will. */
static bool close_target(bool by_subject, int file, int target, const char *by)
{
    if (by_subject && file != target && cc_descriptor_now(target).holder == CC_HELD_BY_OTHERS)
        cc_subject_closes(target, by, false);
    return true;
}

static bool close_all(bool by_subject, unsigned first, unsigned last, int flags, const char *by)
{
    if ((flags & ONLY_ON_EXEC) || !cc_is_watched_process())
        return true;
    bool allowed = true;
    unsigned limit = (unsigned)cc_descriptor_limit();
    for (unsigned file = first; file <= last && file < limit; file++) {
        if (cc_descriptor_now((int)file).holder == CC_HELD_BY_NOBODY)
            continue;
        allowed &= close_one(by_subject, (int)file, by);
    }
    /* Of a range that is refused, what the rules have let go must still be closed. */
    for (unsigned file = first; !allowed && file <= last && file < limit; file++) {
        cc_descriptor known = cc_descriptor_now((int)file);
        if (known.holder == CC_HELD_BY_NOBODY && known.was_subjects)
            CC_REAL(close)((int)file);
    }
    return allowed;
}

static bool close_by_system_call(bool by_subject, long number, long a, long b, long c)
{
    switch (number) {
    case SYS_close:
        return close_one(by_subject, (int)a, "close");
#ifdef SYS_dup2
    case SYS_dup2:
        return close_target(by_subject, (int)a, (int)b, "dup2");
#endif
    case SYS_dup3:
        return close_target(by_subject, (int)a, (int)b, "dup3");
#ifdef SYS_close_range
    case SYS_close_range:
        return close_all(by_subject, (unsigned)a, (unsigned)b, (int)c, "close_range");
#endif
    default:
        return true;
    }
}

#if !CC_GLIBC_BEFORE(34)
#define NEWER_CLOSERS(ROW)                                                                         \
    ROW(close_range, int, (unsigned a, unsigned b, int c), (a, b, c),                              \
        close_all(by_subject, a, b, c, "close_range"))
#else
#define NEWER_CLOSERS(ROW)
#endif

/* The last column says whether the call may go ahead. */
// clang-format off
#define CLOSERS(ROW)                                                                               \
    ROW(close, int, (int a), (a), close_one(by_subject, a, "close"))                               \
    ROW(fclose, int, (FILE *a), (a), close_one(by_subject, of_stream(a), "fclose"))                \
    ROW(pclose, int, (FILE *a), (a), close_one(by_subject, of_stream(a), "pclose"))                \
    ROW(closedir, int, (DIR *a), (a), close_one(by_subject, of_directory(a), "closedir"))          \
    ROW(dup2, int, (int a, int b), (a, b), close_target(by_subject, a, b, "dup2"))                 \
    ROW(dup3, int, (int a, int b, int c), (a, b, c), close_target(by_subject, a, b, "dup3"))       \
    ROW(syscall, long, (long n, long a, long b, long c, long d, long e, long f),                   \
        (n, a, b, c, d, e, f), close_by_system_call(by_subject, n, a, b, c))                       \
    NEWER_CLOSERS(ROW)
// clang-format on

/* A call of the subject's passes both wrappers, and the inner one finds nothing left to do. */
// NOLINTBEGIN(bugprone-macro-parentheses)
#define DEFINE_WRAPPERS(name, type, parameters, arguments, may_go_ahead)                           \
    static cc_libc_##name *after_subjects_##name, *after_anyones_##name;                           \
    static type subjects_##name parameters                                                         \
    {                                                                                              \
        const bool by_subject = true;                                                              \
        if (!(may_go_ahead))                                                                       \
            return 0;                                                                              \
        return after_subjects_##name arguments;                                                    \
    }                                                                                              \
    static type anyones_##name parameters                                                          \
    {                                                                                              \
        const bool by_subject = false;                                                             \
        (void)(may_go_ahead);                                                                      \
        return after_anyones_##name arguments;                                                     \
    }
// NOLINTEND(bugprone-macro-parentheses)
CLOSERS(DEFINE_WRAPPERS)

#if !CC_GLIBC_BEFORE(34)
static cc_libc_closefrom *after_subjects_closefrom, *after_anyones_closefrom;

static void subjects_closefrom(int first)
{
    if (close_all(true, (unsigned)first, UINT_MAX, 0, "closefrom"))
        after_subjects_closefrom(first);
}

static void anyones_closefrom(int first)
{
    close_all(false, (unsigned)first, UINT_MAX, 0, "closefrom");
    after_anyones_closefrom(first);
}
#endif

#define INTERCEPT(name, ...)                                                                       \
    CC_INTERCEPT(name, CC_ANYONE_CHECK, anyones_##name, &after_anyones_##name);                    \
    CC_INTERCEPT(name, CC_SUBJECT_PROVIDE, subjects_##name, &after_subjects_##name);

static void start(void)
{
    if (!cc_are_descriptors_watched())
        return;
    CLOSERS(INTERCEPT)
#if !CC_GLIBC_BEFORE(34)
    INTERCEPT(closefrom, )
#endif
}

CC_REGISTER_PART(CC_NOTHING_TO_FORGET, .start = start)
