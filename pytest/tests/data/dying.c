/* A subject that ends its process in the way that DYING_HOW names, at the time DYING_WHEN. */
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "minimal/subject.h"

static char *volatile nowhere;
static void (*volatile no_function)(void);

static bool is(const char *variable, const char *value)
{
    const char *given = getenv(variable);
    return given && strcmp(given, value) == 0;
}

static void write_through_null(void)
{
    *nowhere = 1; /* the null write */
}

static void measure_null(void)
{
    nowhere += strlen(nowhere); /* the null string */
}

static void call_null(void)
{
    no_function(); /* the null call */
}

static void overrun_buffer(void)
{
    char name[8];
    volatile size_t size = 2048;
    memset(name, 'x', size);
    abort(); /* the overrun, as a stack protector would end it */
}

static void give_up(void)
{
    abort(); /* the abort */
}

static void trap(void)
{
    __builtin_trap(); /* the trap */
}

static void kill_self(void)
{
    (void)raise(SIGKILL); /* the kill */
}

static void terminate_self(void)
{
    kill(getpid(), SIGTERM); /* the termination */
}

static void leave(void)
{
    _exit(0); /* the exit */
}

// NOLINTBEGIN(misc-no-recursion): this is the fault
static void pong(void);

static void ping(void)
{
    pong(); /* the recursion */
}

static void pong(void)
{
    if (!is("DYING_HOW", ""))
        ping();
}
// NOLINTEND(misc-no-recursion)

static void raise_stray_signal(void)
{
    (void)raise(SIGPROF);
}

static void crash_unseen(void)
{
    (void)signal(SIGSEGV, SIG_DFL);
    write_through_null();
}

static void deadlock(void)
{
    close(creat("deadlocked", 0600));
    for (;;)
        pause();
}

static void die_if(const char *time)
{
    static const struct {
        const char *name;
        void (*die)(void);
    } ways[] = {
        {"overrun", overrun_buffer},
        {"write", write_through_null},
        {"strlen", measure_null},
        {"call", call_null},
        {"abort", give_up},
        {"trap", trap},
        {"kill", kill_self},
        {"terminate", terminate_self},
        {"exit", leave},
        {"recurse", ping},
        {"stray", raise_stray_signal},
        {"unseen", crash_unseen},
        {"deadlock", deadlock},
    };
    for (size_t i = 0; is("DYING_WHEN", time) && i < sizeof ways / sizeof *ways; i++) {
        if (is("DYING_HOW", ways[i].name))
            ways[i].die();
    }
}

static void *die_beside_a_callback(void *unused)
{
    die_if("thread");
    return unused;
}

static HRESULT exception_thrown(ICorProfilerCallback11 *self, ObjectID exception)
{
    (void)self, (void)exception;
    die_if("callback");
    pthread_t thread;
    pthread_create(&thread, NULL, die_beside_a_callback, NULL);
    pthread_join(thread, NULL);
    return S_OK;
}

static HRESULT shut_down(ICorProfilerCallback11 *self)
{
    (void)self;
    die_if("shutdown");
    return S_OK;
}

__attribute__((destructor)) static void unload(void)
{
    die_if("destructor");
}

static HRESULT initialize(ICorProfilerCallback11 *self, IUnknown *runtime)
{
    (void)self;
    die_if("initialize");
    ICorProfilerInfo2 *info = subject_query(runtime, &IID_ICorProfilerInfo2);
    return CC_CALL(info, SetEventMask, COR_PRF_MONITOR_EXCEPTIONS | COR_PRF_MONITOR_THREADS);
}

void subject_define(subject_definition *subject, const GUID *clsid)
{
    (void)clsid;
    subject->callbacks.Initialize = initialize;
    subject->callbacks.ExceptionThrown = exception_thrown;
    subject->callbacks.Shutdown = shut_down;
}
