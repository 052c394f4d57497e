/* A profiler for the tests to build with each compiler and sanitizer. It is correct, and has no
 * lock where the runtime promises an order. $BUGS lists the bugs to add. */
#include <limits.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "hooks/corcheck_hooks.h"
#include "minimal/subject.h"

#define APART __attribute__((noinline))

/* In dependency.c, which may be a library of its own. */
void read_name(const char *name);

// NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the C library's
int __cxa_atexit(void (*function)(void *), void *argument, void *library);

typedef struct thread_record {
    long allocations; /* its thread writes it, and a collection clears it */
    struct thread_record *next;
} thread_record;

static ICorProfilerInfo13 *info;
static char bugs[200]; /* written only in Initialize */
static atomic_long sink;
static volatile long collections, exceptions;
static pthread_mutex_t records_lock = PTHREAD_MUTEX_INITIALIZER;
static thread_record *records;
static _Thread_local thread_record *own;

static bool has(const char *bug)
{
    return strstr(bugs, bug);
}

APART static char *make_name(void)
{
    return calloc(8, 1);
}

APART static void drop_name(char *name)
{
    free(name);
}

APART static void copy_name(char *name, volatile size_t size)
{
    memcpy(name, "a name that is long", size);
}

APART static void calculate(volatile int large, volatile int wide)
{
    if (has("add"))
        sink += large + 1;
    if (has("shift"))
        sink += 1 << wide;
    if (has("wild"))
        sink += *(const int *)(uintptr_t)wide;
}

APART static void nest(pthread_mutex_t *outer, pthread_mutex_t *inner)
{
    pthread_mutex_lock(outer);
    pthread_mutex_lock(inner);
    pthread_mutex_unlock(inner);
    pthread_mutex_unlock(outer);
}

APART static void provoke(void)
{
    static pthread_mutex_t one = PTHREAD_MUTEX_INITIALIZER, other = PTHREAD_MUTEX_INITIALIZER;
    char *name = make_name();
    copy_name(name, has("copy") ? 9 : 8);
    calculate(INT_MAX, 40);
    nest(&one, &other);
    if (has("order"))
        nest(&other, &one);
    drop_name(name);
    if (has("freed"))
        read_name(name);
    if (has("null"))
        read_name(NULL);
    if (has("foreign")) /* the bad free comes at exit, with none of our code on the stack */
        __cxa_atexit(free, bugs, NULL);
    if (has("abort"))
        abort();
}

static HRESULT on_exception(ICorProfilerCallback11 *self, ObjectID thrown)
{
    static atomic_bool provoked;
    ClassID class;
    (void)self;
    if (has("unlocked"))
        exceptions++;
    if (!atomic_exchange_explicit(&provoked, true, memory_order_relaxed))
        provoke();
    return CC_CALL(info, GetClassFromObject, thrown, &class);
}

static HRESULT on_allocation(ICorProfilerCallback11 *self, ObjectID object, ClassID class)
{
    (void)self, (void)object, (void)class;
    if (!own) {
        own = calloc(1, sizeof *own);
        pthread_mutex_lock(&records_lock);
        own->next = records;
        records = own;
        pthread_mutex_unlock(&records_lock);
    }
    own->allocations++;
    return S_OK;
}

static HRESULT on_collection(ICorProfilerCallback11 *self, int32_t count, const BOOL *collected,
                             COR_PRF_GC_REASON reason)
{
    (void)self, (void)count, (void)collected, (void)reason;
    collections++;
    for (thread_record *each = records; each; each = each->next)
        each->allocations = 0;
    return S_OK;
}

/* One thread makes a method's record, and any may then read it. */
static uintptr_t map(FunctionID function, void *context, BOOL *hook)
{
    FunctionID *record = malloc(sizeof *record);
    (void)context;
    *record = function;
    *hook = true;
    return (uintptr_t)record;
}

static void on_enter(uintptr_t record)
{
    if (*(const FunctionID *)record == 0)
        abort();
}

static HRESULT start(IUnknown *runtime, COR_PRF_MONITOR events)
{
    const char *asked = getenv("BUGS");
    strncpy(bugs, asked ? asked : "", sizeof bugs - 1);
    info = subject_query(runtime, &IID_ICorProfilerInfo13);
    if (has("early"))
        provoke();
    events |= COR_PRF_MONITOR_THREADS | COR_PRF_MONITOR_EXCEPTIONS | COR_PRF_MONITOR_GC;
    if (!has("hooks"))
        return CC_CALL(info, SetEventMask, (uint32_t)events);
    corcheck_hooks hooks;
    corcheck_hooks_register(on_enter, NULL, NULL, &hooks);
    CC_CALL(info, SetEventMask, COR_PRF_MONITOR_ENTERLEAVE);
    CC_CALL(info, SetFunctionIDMapper2, map, NULL);
    return CC_CALL(info, SetEnterLeaveFunctionHooks3, hooks.enter, NULL, NULL);
}

static HRESULT initialize(ICorProfilerCallback11 *self, IUnknown *runtime)
{
    (void)self;
    return start(runtime, getenv("COUNT_ALLOCATIONS")
                              ? COR_PRF_ENABLE_OBJECT_ALLOCATED | COR_PRF_MONITOR_OBJECT_ALLOCATED
                              : 0);
}

static HRESULT attach(ICorProfilerCallback11 *self, IUnknown *runtime, const uint8_t *data,
                      uint32_t size)
{
    (void)self, (void)data, (void)size;
    return start(runtime, 0);
}

void subject_define(subject_definition *subject, const GUID *clsid)
{
    (void)clsid;
    subject->callbacks.Initialize = initialize;
    subject->callbacks.InitializeForAttach = attach;
    subject->callbacks.ExceptionThrown = on_exception;
    subject->callbacks.ObjectAllocated = on_allocation;
    subject->callbacks.GarbageCollectionStarted = on_collection;
}
