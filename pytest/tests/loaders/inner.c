/* A profiler for loader.c. It misbehaves as the variable named like its file says: FIRST, for a
 * copy called FIRST.so. */
#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "minimal/subject.h"
#include "os/thread.h"

HRESULT DllGetClassObject(const GUID *clsid, const GUID *iid, void **object);
void throw_something(void);

static ICorProfilerInfo5 *info;
static const char *words;
static OSThreadID os_thread;
static char *volatile nowhere;

static bool told(const char *word)
{
    return words && strstr(words, word);
}

static void enter(uintptr_t client, HookInfo hook)
{
    errno = EDOM;
}

static HRESULT doze(ICorProfilerCallback11 *self, ObjectID object)
{
    usleep(300 * 1000);
    return S_OK;
}

static HRESULT initialize(ICorProfilerCallback11 *self, IUnknown *runtime)
{
    Dl_info own;
    dladdr(&info, &own);
    words = getenv(strsep(&(char *){strdupa(strrchr(own.dli_fname, '/') + 1)}, "."));
    if (told("fail"))
        return E_OUTOFMEMORY;
    if (told("swap")) {
        static ICorProfilerCallback11Vtbl other;
        other = *self->vtbl;
        other.ExceptionThrown = doze;
        self->vtbl = &other;
    }
    info = subject_query(runtime, &IID_ICorProfilerInfo5);
    uint32_t mask = COR_PRF_MONITOR_EXCEPTIONS | (told("gc") ? COR_PRF_MONITOR_GC : 0) |
                    (told("hook") ? COR_PRF_MONITOR_ENTERLEAVE | COR_PRF_ENABLE_FRAME_INFO : 0);
    CC_CALL(info, SetEventMask, mask); /* asks */
    if (told("hook"))
        CC_CALL(info, SetEnterLeaveFunctionHooks3WithInfo, enter, NULL, NULL);
    return S_OK;
}

/* It calls nothing, so it leaves no return address to say whose frame it was. */
__attribute__((noinline)) static void use_stack(void)
{
    volatile char room[200 << 10];
    for (size_t i = 0; i < sizeof room; i += 512)
        room[i] = 1;
}

static HRESULT exception_thrown(ICorProfilerCallback11 *self, ObjectID object)
{
    if (told("bad-id"))
        CC_CALL(info, GetThreadInfo, 24, &os_thread); /* a bad ID */
    if (told("sleep"))
        usleep(300 * 1000);
    if (told("nap"))
        usleep(140 * 1000);
    if (told("stack"))
        use_stack();
    if (told("throw"))
        throw_something();
    if (told("crash"))
        return puts(nowhere); /* a jump, which leaves no frame */
    if (told("tail"))
        return CC_CALL(info, GetThreadInfo, 24, &os_thread);
    return S_OK;
}

void subject_define(subject_definition *subject, const GUID *clsid)
{
    subject->callbacks.Initialize = initialize;
    subject->callbacks.ExceptionThrown = exception_thrown;
}

CC_EXPORT HRESULT get_factory(const GUID *clsid, const GUID *iid, void **object)
{
    return DllGetClassObject(clsid, iid, object);
}
