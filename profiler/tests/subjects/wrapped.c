/* Makes every call of EnumModules from one stub, behind two wrappers, as a wrapper class would.
 *
 * Only second_caller minds a failure, in the way that WRAPPED names. With WRAPPED_ENGINE, this
 * library is a loader, and the callers are those of the copy at that path. */
#include <dlfcn.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

#include "minimal/subject.h"
#include "os/thread.h"

#define FRAME __attribute__((noinline))

enum {
    LONG_SECONDS = 3,
    RECURSIONS = 20,
};

typedef bool stub(void);

static ICorProfilerInfo3 *info;
static atomic_uint work; /* done after each call, so that none becomes a jump */

static bool told(const char *word)
{
    const char *words = getenv("WRAPPED");
    return words && strstr(words, word);
}

static FRAME bool list_modules(void)
{
    ICorProfilerModuleEnum *modules;
    if (FAILED(CC_CALL(info, EnumModules, &modules)))
        return false;
    CC_RELEASE(modules);
    return true;
}

static FRAME bool inner_wrapper(stub *call)
{
    bool succeeded = call();
    work += 1;
    return succeeded;
}

static FRAME bool outer_wrapper(stub *call)
{
    bool succeeded = inner_wrapper(call);
    work += 2;
    return succeeded;
}

static FRAME void first_caller(stub *call)
{
    work += outer_wrapper(call);
}

static FRAME void second_caller(stub *call)
{
    if (outer_wrapper(call) || (told("retries") && inner_wrapper(call)))
        return;
    if (told("crashes"))
        abort();
    sem_t never;
    sem_init(&never, 0, 0);
    while (told("blocks"))
        sem_wait(&never);
    while (told("spins"))
        work++;
    while (told("polls"))
        usleep(1000);
    if (told("sleeps"))
        sleep(LONG_SECONDS);
}

// NOLINTNEXTLINE(misc-no-recursion)
static FRAME void recurse(stub *call, unsigned depth)
{
    work += outer_wrapper(call);
    if (depth > 0)
        recurse(call, depth - 1);
    work += 3;
}

#define BRANCHING(name, next)                                                                      \
    static FRAME void name(stub *call)                                                             \
    {                                                                                              \
        next(call);                                                                                \
        next(call);                                                                                \
        work += __LINE__;                                                                          \
    }
BRANCHING(by_2, first_caller)
BRANCHING(by_4, by_2)
BRANCHING(by_8, by_4)
BRANCHING(by_16, by_8)
BRANCHING(by_32, by_16)
BRANCHING(by_64, by_32)
BRANCHING(by_128, by_64)
BRANCHING(by_256, by_128)
BRANCHING(by_512, by_256)

typedef void engine(stub *call);
CC_EXPORT engine run_engine;

void run_engine(stub *call)
{
    first_caller(call);
    if (told("recurses"))
        recurse(call, RECURSIONS);
    if (told("branches"))
        by_512(call);
    second_caller(call);
    work += 4;
}

static HRESULT exception_thrown(ICorProfilerCallback11 *self, ObjectID exception)
{
    (void)self, (void)exception;
    static atomic_bool has_run;
    if (atomic_exchange(&has_run, true))
        return S_OK;
    const char *path = getenv("WRAPPED_ENGINE");
    engine *run = run_engine;
    if (path)
        *(void **)&run = dlsym(dlopen(path, RTLD_NOW), "run_engine");
    run(list_modules);
    return S_OK;
}

static HRESULT initialize(ICorProfilerCallback11 *self, IUnknown *runtime)
{
    (void)self;
    info = subject_query(runtime, &IID_ICorProfilerInfo3);
    return CC_CALL(info, SetEventMask, COR_PRF_MONITOR_EXCEPTIONS);
}

void subject_define(subject_definition *subject, const GUID *clsid)
{
    (void)clsid;
    subject->callbacks.Initialize = initialize;
    subject->callbacks.ExceptionThrown = exception_thrown;
}
