/* When a thread overflows its stack, a handler can run only on another. The runtime gives its own
 * threads one for that, and this gives one to all other threads.
 *
 * It makes bare system calls, so that the watch does not take the memory for the subject's. */
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "layer/inherit/linux/runtime.h"
#include "layer/inherit/notes_linux.h"
#include "os/linux/libc.h"
#include "os/thread.h"

enum {
    GUARD_SIZE = 64 << 10,
    /* A handler with SA_ONSTACK would have had the thread's own stack, so this is ample. */
    STACK_SIZE = 1 << 20,
};

typedef struct beginning {
    void *(*run)(void *);
    void *argument;
} beginning;

static _Atomic uintptr_t next_pthread_create;
static pthread_key_t key;
static bool has_key;

static void unmap(void *stack)
{
    syscall(SYS_munmap, (char *)stack - GUARD_SIZE, GUARD_SIZE + STACK_SIZE);
}

static void give_back(void *stack)
{
    stack_t current;
    bool is_ours = syscall(SYS_sigaltstack, NULL, &current) == 0 && current.ss_sp == stack;
    if (!is_ours || syscall(SYS_sigaltstack, &(stack_t){.ss_flags = SS_DISABLE}, NULL) == 0)
        unmap(stack);
}

static void make_key(void)
{
    has_key = pthread_key_create(&key, give_back) == 0;
}

static void *take(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_key);
    long pages = has_key ? syscall(SYS_mmap, NULL, GUARD_SIZE + STACK_SIZE, PROT_NONE,
                                   MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK | MAP_NORESERVE, -1, 0)
                         : -1;
    if (pages == -1)
        return NULL;
    char *stack = (char *)pages + GUARD_SIZE;
    if (syscall(SYS_mprotect, stack, STACK_SIZE, PROT_READ | PROT_WRITE) == 0)
        return stack;
    unmap(stack);
    return NULL;
}

/* The stack starts with what the thread is to run. */
static void *begin(void *stack)
{
    const beginning *thread = stack;
    static CC_THREAD_LOCAL stack_t wanted; /* a local would keep this frame on every stack */
    wanted = (stack_t){.ss_sp = stack, .ss_size = STACK_SIZE};
    syscall(SYS_sigaltstack, &wanted, NULL);
    pthread_setspecific(key, stack);
    return thread->run(thread->argument);
}

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
CC_EXPORT int pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                             void *(*run)(void *), void *argument)
{
    int saved_errno = errno;
    beginning *stack = cc_runtime_is_located() && !cc_runtime_has((uintptr_t)run) ? take() : NULL;
    errno = saved_errno;
    pthread_attr_t room;
    if (cc_runtime_is_located())
        attributes = cc_with_wide_guard(attributes, &room);
    if (!stack)
        return CC_NEXT(pthread_create)(thread, attributes, run, argument);
    *stack = (beginning){run, argument};
    int result = CC_NEXT(pthread_create)(thread, attributes, begin, stack);
    if (result != 0)
        unmap(stack);
    return result;
}
