/* Calls the API from a signal handler, and counts the uses of libc's heap there. Each would
 * deadlock if the signal had come inside malloc. The library must be in LD_PRELOAD too. */
#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

#include "minimal/subject.h"
#include "os/thread.h"

#ifdef CC_MUSL /* which has no second name for these, but whose dlsym does not allocate */
#define NEXT(name) ((__typeof__(name) *)(uintptr_t)dlsym(RTLD_NEXT, #name))
#define libc_malloc NEXT(malloc)
#define libc_calloc NEXT(calloc)
#define libc_realloc NEXT(realloc)
#define libc_free NEXT(free)
#else
void *libc_malloc(size_t size) __asm__("__libc_malloc");
void *libc_calloc(size_t nmemb, size_t size) __asm__("__libc_calloc");
void *libc_realloc(void *ptr, size_t size) __asm__("__libc_realloc");
void libc_free(void *ptr) __asm__("__libc_free");
#endif

static ICorProfilerInfo13 *info;
static CC_THREAD_LOCAL volatile unsigned heap_uses;
static volatile unsigned uses_in_handler;
static volatile HRESULT answer = S_FALSE; /* until a handler has run */

CC_EXPORT void *malloc(size_t size)
{
    heap_uses++;
    return libc_malloc(size);
}

CC_EXPORT void *calloc(size_t nmemb, size_t size)
{
    heap_uses++;
    return libc_calloc(nmemb, size);
}

CC_EXPORT void *realloc(void *ptr, size_t size)
{
    heap_uses++;
    return libc_realloc(ptr, size);
}

CC_EXPORT void free(void *ptr)
{
    heap_uses += ptr != NULL;
    libc_free(ptr);
}

static bool told(const char *word)
{
    const char *words = getenv("INTERRUPTER");
    return words && strstr(words, word);
}

static HRESULT stop(FunctionID function, CodeAddress ip, FrameInfo frame, uint32_t size,
                    const uint8_t *registers, void *context)
{
    (void)function, (void)ip, (void)frame, (void)size, (void)registers, (void)context;
    return S_FALSE;
}

static HRESULT go_on(FunctionID function, CodeAddress ip, FrameInfo frame, uint32_t size,
                     const uint8_t *registers, void *context)
{
    (void)function, (void)ip, (void)frame, (void)size, (void)registers, (void)context;
    return S_OK;
}

static void on_signal(int number)
{
    (void)number;
    FunctionID function;
    ModuleID module;
    unsigned before = heap_uses;
    if (told("collectible"))
        answer = CC_CALL(info, DoStackSnapshot, 0, go_on, 0, NULL, NULL, 0);
    else if (told("walk"))
        answer = CC_CALL(info, DoStackSnapshot, 0, stop, 0, NULL, NULL, 0);
    else if (told("native-address"))
        answer = CC_CALL(info, GetFunctionFromIP, (CodeAddress)on_signal, &function);
    else if (told("wild-id"))
        answer = CC_CALL(info, GetFunctionInfo, 0x1000, NULL, &module, NULL);
    else
        free(realpath("/", NULL));
    uses_in_handler += heap_uses - before;
}

static void tell(void)
{
    printf("answer %#x, heap uses %u\n", (unsigned)answer, uses_in_handler);
    (void)fflush(stdout);
}

static void *interrupt(void *unused)
{
    ThreadID thread;
    /* The runtime's thread-local storage is allocated at its first use. */
    if (told("own-thread"))
        CC_CALL(info, GetCurrentThreadID, &thread);
    sigaction(SIGPROF, &(struct sigaction){.sa_handler = on_signal}, NULL);
    (void)raise(SIGPROF);
    tell();
    return unused;
}

/* A finding in this callback would name the function, and the runtime may allocate for that. */
static HRESULT compiling(ICorProfilerCallback11 *self, FunctionID function, BOOL safe_to_block)
{
    (void)self, (void)function, (void)safe_to_block;
    static atomic_uint compilations;
    pthread_t worker;
    if (++compilations != 2) /* the first has no managed frame below it */
        return S_OK;
    if (!told("own-thread"))
        interrupt(NULL);
    else if (pthread_create(&worker, NULL, interrupt, NULL) == 0)
        pthread_join(worker, NULL);
    return S_OK;
}

/* Only in a callback does the runtime open metadata, and this one names no collectible ID. */
static HRESULT renamed(ICorProfilerCallback11 *self, ThreadID thread, uint32_t length,
                       const WCHAR *name)
{
    (void)self, (void)thread;
    if (length == 1 && name[0] == '!')
        (void)raise(SIGPROF);
    return S_OK;
}

static HRESULT shut_down(ICorProfilerCallback11 *self)
{
    (void)self;
    if (told("collectible"))
        tell();
    return S_OK;
}

static HRESULT initialize(ICorProfilerCallback11 *self, IUnknown *runtime)
{
    (void)self;
    info = subject_query(runtime, &IID_ICorProfilerInfo13);
    COR_PRF_MONITOR mask =
        COR_PRF_MONITOR_JIT_COMPILATION | (told("flagged") ? COR_PRF_ENABLE_STACK_SNAPSHOT : 0);
    if (told("collectible")) {
        sigaction(SIGPROF, &(struct sigaction){.sa_handler = on_signal}, NULL);
        mask = COR_PRF_ENABLE_STACK_SNAPSHOT | COR_PRF_MONITOR_THREADS;
    }
    return CC_CALL(info, SetEventMask, (uint32_t)mask);
}

void subject_define(subject_definition *subject, const GUID *clsid)
{
    (void)clsid;
    subject->callbacks.Initialize = initialize;
    subject->callbacks.ThreadNameChanged = renamed;
    subject->callbacks.Shutdown = shut_down;
    subject->callbacks.JITCompilationStarted = compiling;
}
