#include "stranger.h"

#include <stdlib.h>

#include "minimal/subject.h"

static const char *how = "";
static ICorProfilerInfo12 *info;

void *runtimes_handle_of_thread(void)
{
    ThreadID thread = 0;
    void *handle = NULL;
    CC_CALL(info, GetCurrentThreadID, &thread);
    CC_CALL(info, GetHandleFromThread, thread, (void *)&handle);
    return handle;
}

static HRESULT initialize(ICorProfilerCallback11 *self, IUnknown *runtime)
{
    info = subject_query(runtime, &IID_ICorProfilerInfo12);
    how = getenv("STRANGER") ? getenv("STRANGER") : "";
    on_initialize(how);
    return CC_CALL(info, SetEventMask, COR_PRF_MONITOR_EXCEPTIONS);
}

static HRESULT thrown(ICorProfilerCallback11 *self, ObjectID exception)
{
    on_exception(how);
    return S_OK;
}

void subject_define(subject_definition *subject, const GUID *clsid)
{
    subject->callbacks.Initialize = initialize;
    subject->callbacks.ExceptionThrown = thrown;
}

/* As a linked-in C runtime does, it allocates when the DLL loads, and cannot do without. */
int start_runtime(void *library, unsigned reason, void *reserved)
{
    if (reason == 1)
        *(volatile char *)malloc(1) = 1;
    return 1;
}
