/* Its threads keep the layer busy with one finding until ExitProcess kills them. Its destructor
 * then makes the same call, and so needs the same locks. */
#include "minimal/subject.h"

enum {
    THREADS = 6
};

static ICorProfilerInfo *info;

static void ask(void)
{
    uint32_t mask;
    CC_CALL(info, GetEventMask, &mask);
}

static void *keep_asking(void *unused)
{
    for (;;)
        ask();
    return unused;
}

__attribute__((destructor)) static void ask_once_more(void)
{
    if (!info)
        return;
    ask();
    dprintf(STDOUT_FILENO, "the destructor has finished\n");
}

static HRESULT initialize(ICorProfilerCallback11 *self, IUnknown *runtime)
{
    (void)self;
    info = subject_query(runtime, &IID_ICorProfilerInfo);
    return CC_CALL(info, SetEventMask, COR_PRF_MONITOR_EXCEPTIONS);
}

static HRESULT shut_down(ICorProfilerCallback11 *self)
{
    (void)self;
    pthread_t thread;
    for (int i = 0; i < THREADS; i++)
        pthread_create(&thread, NULL, keep_asking, NULL);
    usleep(20 * 1000);
    return S_OK;
}

void subject_define(subject_definition *subject, const GUID *clsid)
{
    (void)clsid;
    subject->callbacks.Initialize = initialize;
    subject->callbacks.Shutdown = shut_down;
}
