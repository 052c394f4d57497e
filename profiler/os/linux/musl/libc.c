#include "os/linux/libc.h"

#include <errno.h>
#include <limits.h>
#include <link.h>
#include <pthread.h>
#include <sys/auxv.h>
#include <sys/resource.h>

#include "os/thread.h"

enum {
    GLIBCS_STACK = 8 << 20
};

typedef struct visitor {
    cc_object_visitor *visit;
    void *context;
} visitor;

static int rename_object(struct dl_phdr_info *object, size_t size, void *context)
{
    const visitor *callers = context;
    struct dl_phdr_info renamed = *object;
    if ((uintptr_t)object->dlpi_phdr == getauxval(AT_PHDR))
        renamed.dlpi_name = "";
    else if (!*object->dlpi_name)
        renamed.dlpi_name = "linux-vdso.so.1";
    return callers->visit(&renamed, size, callers->context);
}

int cc_each_object(cc_object_visitor *visit, void *context)
{
    static cc_lock lock = CC_LOCK_INITIALIZER;
    cc_lock_take(&lock);
    int result = dl_iterate_phdr(rename_object, &(visitor){visit, context});
    cc_lock_drop(&lock);
    return result;
}

uintptr_t cc_separate_loader(void)
{
    return 0;
}

bool cc_thread_stack(cc_stack_bounds *bounds)
{
    /* For the first thread musl would give only what is mapped, at a system call for each page. */
    struct rlimit limit;
    if (cc_thread_id() == cc_process_id() && getrlimit(RLIMIT_STACK, &limit) == 0) {
        uintptr_t top = getauxval(AT_RANDOM); /* the kernel puts it above the first frame */
        size_t size = limit.rlim_cur < top ? limit.rlim_cur : top;
        /* The first thread of a forked child has the stack of the thread that forked. */
        if (top - (uintptr_t)&limit < size) {
            *bounds = (cc_stack_bounds){top, size, 0};
            return true;
        }
    }
    pthread_attr_t attributes;
    void *start;
    if (pthread_getattr_np(pthread_self(), &attributes) != 0 ||
        pthread_attr_getstack(&attributes, &start, &bounds->size) != 0)
        return false;
    bounds->top = (uintptr_t)start + bounds->size;
    bounds->guard = 0; /* it lies outside */
    return true;
}

const pthread_attr_t *cc_with_wide_guard(const pthread_attr_t *asked, pthread_attr_t *room)
{
    if (asked)
        *room = *asked;
    else
        pthread_attr_init(room);
    pthread_attr_setguardsize(room, GLIBCS_STACK);
    return room;
}

/* The sign bit marks both kinds. The rest is EBUSY or the owner in a mutex, and in a lock of the
 * library's own it counts the holder and those who wait. */
void cc_break_lock(int *word)
{
    int rest = *word & INT_MAX;
    if (*word < 0)
        *word = rest > 0 && rest < EBUSY ? rest - 1 : 0;
}

/* They have: musl runs the exit handlers, and then the destructors, the latest library's first. */
void cc_after_destructors(void (*work)(void))
{
    work();
}
