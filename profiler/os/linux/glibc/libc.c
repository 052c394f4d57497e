#include "os/linux/libc.h"

#include <link.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <ucontext.h>

#include "os/thread.h"

enum {
    LOCKED_AND_AWAITED = 2
};

int cc_each_object(cc_object_visitor *visit, void *context)
{
    return dl_iterate_phdr(visit, context);
}

uintptr_t cc_separate_loader(void)
{
    return getauxval(AT_BASE);
}

bool cc_thread_stack(cc_stack_bounds *bounds)
{
    pthread_attr_t attributes;
    if (pthread_getattr_np(pthread_self(), &attributes) != 0)
        return false;
    void *start = NULL;
    bool is_known = pthread_attr_getstack(&attributes, &start, &bounds->size) == 0 &&
                    pthread_attr_getguardsize(&attributes, &bounds->guard) == 0;
    bounds->top = (uintptr_t)start + bounds->size;
    pthread_attr_destroy(&attributes);
    return is_known;
}

const pthread_attr_t *cc_with_wide_guard(const pthread_attr_t *asked, pthread_attr_t *room)
{
    (void)room;
    return asked;
}

typedef struct excursion {
    ucontext_t inside, outside;
    void (*work)(void *);
    void *argument;
} excursion;

static CC_THREAD_LOCAL excursion *starting;

static void begin(void)
{
    starting->work(starting->argument);
}

void cc_call_on_stack(void (*work)(void *argument), void *argument, void *stack, size_t size)
{
    /* The caller's own stack may have no room for this. */
    excursion *volatile trip = starting = stack;
    trip->work = work;
    trip->argument = argument;
    getcontext(&trip->inside);
    trip->inside.uc_stack = (stack_t){.ss_sp = trip + 1, .ss_size = size - sizeof *trip};
    trip->inside.uc_link = &trip->outside;
    makecontext(&trip->inside, begin, 0);
    swapcontext(&trip->outside, &trip->inside);
}

void cc_break_lock(int *word)
{
    if (*word == LOCKED_AND_AWAITED)
        *word = 0;
}

static void do_work(int status, void *work)
{
    (void)status;
    ((void (*)(void))(uintptr_t)work)();
}

/* Unlike atexit, on_exit does not tie the handler to this library, which would run it at once. */
void cc_after_destructors(void (*work)(void))
{
    (void)on_exit(do_work, (void *)(uintptr_t)work);
}
