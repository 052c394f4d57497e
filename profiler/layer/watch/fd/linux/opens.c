/* Notes who opens each descriptor. */
#include <fcntl.h>
#include <string.h>
#include <sys/syscall.h>

#include "base/pattern.h"
#include "layer/core/part.h"
#include "layer/core/settings.h"
#include "layer/watch/fd/rules.h"
#include "layer/watch/fd/table.h"
#include "layer/watch/intercept.h"
#include "os/linux/libc.h"
#include "os/stacks/libraries.h"

typedef struct fresh {
    int files[2]; /* negative where there is none */
} fresh;

static fresh one(long file)
{
    return (fresh){{(int)file, -1}};
}

static fresh one_if(bool is_new, long file)
{
    return one(is_new ? file : -1);
}

static fresh two(long result, const int *ends)
{
    return result == 0 ? (fresh){{ends[0], ends[1]}} : one(-1);
}

static fresh of_stream(FILE *stream)
{
    return one(stream ? fileno(stream) : -1);
}

static fresh of_directory(DIR *directory)
{
    return one(directory ? dirfd(directory) : -1);
}

/* A standard stream that is redirected stays the app's. */
static fresh of_copy(long file, long result)
{
    bool is_standard = cc_descriptor_now((int)result).holder == CC_HELD_AS_STANDARD_STREAM;
    return one_if(result != file && !is_standard, result);
}

static fresh of_control(long command, long result)
{
    return one_if(command == F_DUPFD || command == F_DUPFD_CLOEXEC, result);
}

static fresh of_system_call(long number, long a, long b, long d, long result)
{
    switch (number) {
#ifdef SYS_open
    case SYS_open:
    case SYS_creat:
    case SYS_eventfd:
    case SYS_epoll_create:
    case SYS_inotify_init:
#endif
#ifdef SYS_openat2
    case SYS_openat2:
    case SYS_pidfd_open:
    case SYS_pidfd_getfd:
    case SYS_io_uring_setup:
#endif
    case SYS_openat:
    case SYS_socket:
    case SYS_accept:
    case SYS_accept4:
    case SYS_dup:
    case SYS_eventfd2:
    case SYS_epoll_create1:
    case SYS_timerfd_create:
    case SYS_inotify_init1:
    case SYS_fanotify_init:
    case SYS_memfd_create:
    case SYS_userfaultfd:
    case SYS_perf_event_open:
        return one(result);
#ifdef SYS_open
    case SYS_dup2:
#endif
    case SYS_dup3:
        return of_copy((int)a, result);
#ifdef SYS_open
    case SYS_pipe:
#endif
    case SYS_pipe2:
        return two(result, (const int *)a);
    case SYS_socketpair:
        return two(result, (const int *)d);
    case SYS_signalfd4:
        return one_if((int)a == -1, result);
    case SYS_fcntl:
        return of_control((int)b, result);
    default:
        return one(-1);
    }
}

#if !CC_GLIBC_BEFORE(34)
#define NEWER_SOURCES(ROW)                                                                         \
    ROW(shm_open, int, (const char *a, int b, mode_t c), (a, b, c), one(result))
#else
#define NEWER_SOURCES(ROW)
#endif

/* The last column gives the new descriptors, from the arguments and `result`. */
// clang-format off
#define SOURCES(ROW)                                                                               \
    ROW(open, int, (const char *a, int b, mode_t c), (a, b, c), one(result))                       \
    ROW(open64, int, (const char *a, int b, mode_t c), (a, b, c), one(result))                     \
    ROW(openat, int, (int a, const char *b, int c, mode_t d), (a, b, c, d), one(result))           \
    ROW(openat64, int, (int a, const char *b, int c, mode_t d), (a, b, c, d), one(result))         \
    ROW(__open_2, int, (const char *a, int b), (a, b), one(result))                                \
    ROW(__open64_2, int, (const char *a, int b), (a, b), one(result))                              \
    ROW(__openat_2, int, (int a, const char *b, int c), (a, b, c), one(result))                    \
    ROW(__openat64_2, int, (int a, const char *b, int c), (a, b, c), one(result))                  \
    ROW(creat, int, (const char *a, mode_t b), (a, b), one(result))                                \
    ROW(creat64, int, (const char *a, mode_t b), (a, b), one(result))                              \
    ROW(mkstemp, int, (char *a), (a), one(result))                                                 \
    ROW(mkstemp64, int, (char *a), (a), one(result))                                               \
    ROW(mkostemp, int, (char *a, int b), (a, b), one(result))                                      \
    ROW(mkostemp64, int, (char *a, int b), (a, b), one(result))                                    \
    ROW(memfd_create, int, (const char *a, unsigned b), (a, b), one(result))                       \
    ROW(fopen, FILE *, (const char *a, const char *b), (a, b), of_stream(result))                  \
    ROW(fopen64, FILE *, (const char *a, const char *b), (a, b), of_stream(result))                \
    ROW(popen, FILE *, (const char *a, const char *b), (a, b), of_stream(result))                  \
    ROW(tmpfile, FILE *, (void), (), of_stream(result))                                            \
    ROW(tmpfile64, FILE *, (void), (), of_stream(result))                                          \
    ROW(opendir, DIR *, (const char *a), (a), of_directory(result))                                \
    ROW(socket, int, (int a, int b, int c), (a, b, c), one(result))                                \
    ROW(socketpair, int, (int a, int b, int c, int *d), (a, b, c, d), two(result, d))              \
    ROW(accept, int, (int a, void *b, socklen_t *c), (a, b, c), one(result))                       \
    ROW(accept4, int, (int a, void *b, socklen_t *c, int d), (a, b, c, d), one(result))            \
    ROW(pipe, int, (int *a), (a), two(result, a))                                                  \
    ROW(pipe2, int, (int *a, int b), (a, b), two(result, a))                                       \
    ROW(dup, int, (int a), (a), one(result))                                                       \
    ROW(dup2, int, (int a, int b), (a, b), of_copy(a, result))                                     \
    ROW(dup3, int, (int a, int b, int c), (a, b, c), of_copy(a, result))                           \
    ROW(fcntl, int, (int a, int b, long c), (a, b, c), of_control(b, result))                      \
    ROW(fcntl64, int, (int a, int b, long c), (a, b, c), of_control(b, result))                    \
    ROW(eventfd, int, (unsigned a, int b), (a, b), one(result))                                    \
    ROW(epoll_create, int, (int a), (a), one(result))                                              \
    ROW(epoll_create1, int, (int a), (a), one(result))                                             \
    ROW(timerfd_create, int, (int a, int b), (a, b), one(result))                                  \
    ROW(signalfd, int, (int a, const void *b, int c), (a, b, c), one_if(a == -1, result))          \
    ROW(inotify_init, int, (void), (), one(result))                                                \
    ROW(inotify_init1, int, (int a), (a), one(result))                                             \
    ROW(syscall, long, (long n, long a, long b, long c, long d, long e, long f),                   \
        (n, a, b, c, d, e, f), of_system_call(n, a, b, d, result))                                 \
    NEWER_SOURCES(ROW)
// clang-format on

/* A call of the subject's passes both wrappers, and the outer one has the last word. */
// NOLINTBEGIN(bugprone-macro-parentheses)
#define DEFINE_WRAPPERS(name, type, parameters, arguments, descriptors)                            \
    static cc_libc_##name *after_subjects_##name, *after_anyones_##name;                           \
    static type subjects_##name parameters                                                         \
    {                                                                                              \
        type result = after_subjects_##name arguments;                                             \
        fresh made = descriptors;                                                                  \
        cc_opened_by_subject(made.files[0], CC_DESCRIPTORS);                                       \
        cc_opened_by_subject(made.files[1], CC_DESCRIPTORS);                                       \
        return result;                                                                             \
    }                                                                                              \
    static type anyones_##name parameters                                                          \
    {                                                                                              \
        type result = after_anyones_##name arguments;                                              \
        fresh made = descriptors;                                                                  \
        cc_opened_by_others(made.files[0], (uintptr_t)__builtin_return_address(0));                \
        cc_opened_by_others(made.files[1], (uintptr_t)__builtin_return_address(0));                \
        return result;                                                                             \
    }
// NOLINTEND(bugprone-macro-parentheses)
SOURCES(DEFINE_WRAPPERS)

#define INTERCEPT(name, ...)                                                                       \
    CC_INTERCEPT(name, CC_ANYONE_TRACK, anyones_##name, &after_anyones_##name);                    \
    CC_INTERCEPT(name, CC_SUBJECT_TRACK, subjects_##name, &after_subjects_##name);

static cc_libc_dlopen *next_dlopen;

/* A P/Invoke opens the library again. It ends in a jump, as the loader looks at its caller. */
static void *watch_dlopen(const char *path, int flags)
{
    if (path && cc_owner_of_code((uintptr_t)__builtin_return_address(0)) != CC_OWNER_LAYER &&
        strcmp(cc_file_name(path), cc_file_name(cc_layer_settings.subject)) == 0)
        cc_managed_code_can_call();
    return next_dlopen(path, flags);
}

static void start(void)
{
    if (cc_is_watched(CC_WATCH_FD))
        CC_INTERCEPT(dlopen, CC_ANYONE_CHECK, watch_dlopen, &next_dlopen);
    if (cc_are_descriptors_watched()) {
        SOURCES(INTERCEPT)
    }
}

CC_REGISTER_PART(CC_NOTHING_TO_FORGET, .start = start)
