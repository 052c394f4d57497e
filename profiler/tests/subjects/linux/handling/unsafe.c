/* One handler for each way to be unsafe. The test knows them by name. */
#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <pthread.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <time.h>
#include <unwind.h>

#include "base/buffer.h"
#include "handling.h"

static void *volatile block;
static volatile int sink;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static sigjmp_buf way_back;
static FILE *nowhere;
static char text[32];
/* Too large for the room that the loader keeps beside each thread's static variables. */
static _Thread_local volatile char per_thread[8192];

static void allocates(int number)
{
    free(block = strdup(text));
    block = NULL;
    sink = number;
}

static void frees_last(int number)
{
    (void)number;
    free(block);
}

static void locks(int number)
{
    pthread_mutex_lock(&lock);
    pthread_mutex_unlock(&lock);
    sink = number;
}

static void prints(int number)
{
    sink = fprintf(nowhere, "%d %g", number, 1.5);
}

static void formats(int number)
{
    sink = snprintf(text, sizeof text, "%d", number);
}

static void seeks_symbol(int number)
{
    sink = number + (dlsym(RTLD_DEFAULT, "read") != NULL);
}

static void names_address(int number)
{
    Dl_info found;
    sink = number + dladdr(text, &found);
}

static void tells_time(int number)
{
    struct tm parts;
    sink = localtime_r(&(time_t){number}, &parts) != NULL;
}

static _Unwind_Reason_Code stop(struct _Unwind_Context *frame, void *context)
{
    (void)frame, (void)context;
    return _URC_END_OF_STACK;
}

static void unwinds(int number)
{
    sink = number + (int)_Unwind_Backtrace(stop, NULL);
}

static void uses_thread_local(int number)
{
    per_thread[number] = 1;
}

static void sets_errno(int number)
{
    errno = number;
}

static void jumps_back(int number)
{
    siglongjmp(way_back, number);
}

static void allocates_after_a_jump(int number)
{
    if (sigsetjmp(way_back, 1) == 0)
        (void)raise(SIGUSR2);
    block = realloc(NULL, (size_t)number);
}

static void allocates_in_a_crash(int number)
{
    block = malloc((size_t)number);
}

static void allocates_on_a_small_stack(int number)
{
    block = calloc(1, (size_t)number);
}

static void run(int number, void (*function)(int), int flags)
{
    sigaction(number, &(struct sigaction){.sa_handler = function, .sa_flags = flags}, NULL);
    errno = 0;
    (void)raise(number);
    HOLDS(errno == 0);
}

/* The layer has never seen this thread. */
static void *on_a_new_thread(void *unused)
{
    const size_t guard = 64 << 10, size = getauxval(AT_MINSIGSTKSZ) + (3 << 10);
    char *pages = mmap(NULL, guard + size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    mprotect(pages + guard, size, PROT_READ | PROT_WRITE);
    HOLDS(sigaltstack(&(stack_t){.ss_sp = pages + guard, .ss_size = size}, NULL) == 0);
    (void)raise(SIGVTALRM);
    run(SIGPROF, uses_thread_local, 0);
    return unused;
}

void do_unsafe_things(void)
{
    nowhere = fopen("/dev/null", "w");
    tzset();
    (void)signal(SIGUSR2, jumps_back);
    void (*const handlers[])(int) = {allocates,
                                     frees_last,
                                     locks,
                                     prints,
                                     formats,
                                     seeks_symbol,
                                     names_address,
                                     tells_time,
                                     unwinds,
                                     sets_errno,
                                     allocates_after_a_jump};
    for (size_t i = 0; i < CC_LENGTH(handlers); i++)
        run(SIGPROF, handlers[i], 0);
    run(SIGSYS, allocates_in_a_crash, 0);

    sigaction(SIGVTALRM,
              &(struct sigaction){.sa_handler = allocates_on_a_small_stack, .sa_flags = SA_ONSTACK},
              NULL);
    pthread_t thread;
    HOLDS(pthread_create(&thread, NULL, on_a_new_thread, NULL) == 0 &&
          pthread_join(thread, NULL) == 0);
    (void)signal(SIGFPE, SIG_DFL);
    void (*(*past_the_watch)(int, void (*)(int)))(int);
    *(void **)&past_the_watch = dlsym(RTLD_NEXT, "signal");
    past_the_watch(SIGURG, allocates);
}
