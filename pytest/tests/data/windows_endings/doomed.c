/* A third party's profiler for Windows, which does DEED at PLACE, as DOOMED=DEED@PLACE says. MinGW
 * builds it, and clang for MSVC's ABI. windows.h would clash with the profiling API's header. */
#include "minimal/subject.h"

#define WINDOWS __declspec(dllimport)
#define DEED __attribute__((noinline)) static

WINDOWS uint32_t GetEnvironmentVariableA(const char *name, char *value, uint32_t size);
WINDOWS void *CreateThread(void *, size_t, uint32_t (*run)(void *), void *, uint32_t, void *);
WINDOWS uint32_t WaitForSingleObject(void *handle, uint32_t milliseconds);
WINDOWS void RaiseException(uint32_t code, uint32_t flags, uint32_t count, const uintptr_t *);
WINDOWS void RaiseFailFastException(void *record, void *registers, uint32_t flags);
WINDOWS void *SetUnhandledExceptionFilter(int (*filter)(void *));
WINDOWS void ExitProcess(uint32_t code);
WINDOWS void Sleep(uint32_t milliseconds);
WINDOWS void AcquireSRWLockExclusive(void **lock);
WINDOWS void *GetProcessHeap(void);
WINDOWS int HeapLock(void *heap);
WINDOWS void *LoadLibraryA(const char *name);
WINDOWS void *GetProcAddress(void *library, const char *name);

static char wish[64];
static const char *place = "";
static int *volatile nowhere;
static volatile int sink, has_struck;
static void *first_lock, *second_lock;

static bool starts(const char *text, const char *word, char end)
{
    while (*word && *word == *text)
        word++, text++;
    return !*word && *text == end;
}

DEED void write_nowhere(void)
{
    *nowhere = 1; /* line: write */
}

DEED void call_nowhere(void)
{
    ((void (*)(void))nowhere)();
    sink++;
}

DEED void raise_code(uint32_t code)
{
    RaiseException(code, 0, 0, NULL);
    sink++;
}

/* As _CxxThrowException does, for an object with no destructor that no type can catch. */
DEED void throw_as_msvc(void)
{
    static const uint32_t description[5] = {0, 0, 0, 4 * sizeof(uint32_t), 0};
    const uintptr_t details[] = {0x19930520, (uintptr_t)&sink, (uintptr_t)description,
                                 (uintptr_t)description};
    RaiseException(0xE06D7363, 1, 4, details);
    sink++;
}

/* MSVC's __report_gsfailure and abort end with these instructions. */
DEED void fail_fast(void)
{
    __asm__ volatile("mov $2, %%ecx; int $0x29" ::: "rcx");
    sink++;
}

DEED void give_up(const char *runtime)
{
    ((void (*)(void))GetProcAddress(LoadLibraryA(runtime), "abort"))();
    sink++;
}

DEED void recurse(int depth)
{
    volatile char room[200];
    room[0] = (char)depth;
    if (depth >= 0)
        recurse(depth + 1);
    sink += room[0];
}

static int exit_quietly(void *exception)
{
    ExitProcess(0);
    return 0;
}

static uint32_t lock_in_other_order(void *unused)
{
    AcquireSRWLockExclusive(&second_lock);
    has_struck = 2;
    AcquireSRWLockExclusive(&first_lock);
    return 0;
}

DEED void deadlock(void)
{
    AcquireSRWLockExclusive(&first_lock);
    CreateThread(NULL, 0, lock_in_other_order, NULL, 0, NULL);
    while (has_struck != 2)
        Sleep(1);
    AcquireSRWLockExclusive(&second_lock);
    sink++;
}

/* Nothing that needs the heap can then describe the hang. */
DEED void sleep_with_heap_locked(void)
{
    HeapLock(GetProcessHeap());
    Sleep(UINT32_MAX);
    sink++;
}

DEED void sleep_for_ever(void)
{
    Sleep(UINT32_MAX);
    sink++;
}

#ifdef _MSC_VER
DEED void catch_all(void (*deed)(void), bool catches)
{
    __try {
        deed();
    } __except (catches) {
        sink++;
    }
}

static void recurse_for_ever(void)
{
    recurse(0);
}
#endif

DEED void do_deed(void)
{
#define IF(name) if (starts(wish, name, '@'))
    IF("write") write_nowhere();
    IF("call") call_nowhere();
    IF("raise") raise_code(0xE0001234);
    IF("throw") throw_as_msvc();
    IF("fastfail") fail_fast();
    IF("failfast") RaiseFailFastException(NULL, NULL, 0);
    IF("abort") give_up("ucrtbase.dll");
    IF("old-abort") give_up("msvcrt.dll");
    IF("recurse") recurse(0);
    IF("exit") ExitProcess(70000);
    IF("filtered") SetUnhandledExceptionFilter(exit_quietly), write_nowhere();
    IF("deadlock") deadlock();
    IF("hog") sleep_with_heap_locked();
    IF("sleep") sleep_for_ever();
#ifdef _MSC_VER
    IF("caught-write") catch_all(write_nowhere, true);
    IF("caught-throw") catch_all(throw_as_msvc, true);
    IF("caught-recurse") catch_all(recurse_for_ever, true);
    IF("uncaught-recurse") catch_all(recurse_for_ever, false);
#endif
    sink++;
}

static uint32_t work(void *unused)
{
    do_deed();
    return 0;
}

static HRESULT at(const char *here)
{
    if (starts(place, here, '\0') && !has_struck++)
        do_deed();
    return S_OK;
}

static HRESULT exception_thrown(ICorProfilerCallback11 *self, ObjectID exception)
{
    if (starts(place, "thread", '\0') && !has_struck++)
        WaitForSingleObject(CreateThread(NULL, 0, work, NULL, 0, NULL), UINT32_MAX);
    return at("callback");
}

static HRESULT module_loaded(ICorProfilerCallback11 *self, ModuleID module, HRESULT status)
{
    static int count;
    return ++count > 2 ? at("module") : S_OK;
}

static HRESULT compiling(ICorProfilerCallback11 *self, FunctionID function, BOOL may_block)
{
    return at("jit");
}

static void enter(uintptr_t function, FrameInfo frame)
{
    at("hook");
}

static HRESULT initialize(ICorProfilerCallback11 *self, IUnknown *runtime)
{
    ICorProfilerInfo12 *info = subject_query(runtime, &IID_ICorProfilerInfo12);
    uint32_t mask =
        COR_PRF_MONITOR_EXCEPTIONS | COR_PRF_MONITOR_MODULE_LOADS | COR_PRF_MONITOR_JIT_COMPILATION;
    bool has_hook = starts(place, "hook", '\0');
    CC_CALL(info, SetEventMask,
            mask | (has_hook ? COR_PRF_MONITOR_ENTERLEAVE | COR_PRF_ENABLE_FRAME_INFO : 0));
    if (has_hook)
        CC_CALL(info, SetEnterLeaveFunctionHooks3WithInfo, (void *)enter, NULL, NULL);
    return at("initialize");
}

static HRESULT shut_down(ICorProfilerCallback11 *self)
{
    return at("shutdown");
}

void subject_define(subject_definition *subject, const GUID *clsid)
{
    subject->callbacks.Initialize = initialize;
    subject->callbacks.Shutdown = shut_down;
    subject->callbacks.ExceptionThrown = exception_thrown;
    subject->callbacks.ModuleLoadFinished = module_loaded;
    subject->callbacks.JITCompilationStarted = compiling;
}

BOOL DllMain(void *library, uint32_t reason, void *reserved)
{
    if (reason == 1 && GetEnvironmentVariableA("DOOMED", wish, sizeof wish)) {
        for (place = wish; *place && *place++ != '@';)
            continue;
    }
    at(reason == 1 ? "load" : reason == 0 ? "unload" : "other");
    return 1;
}
