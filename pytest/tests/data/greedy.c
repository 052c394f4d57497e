/* Calls greedy.cpp from a callback. */
#include "minimal/subject.h"

void meet_every_shortage(void);

static HRESULT initialize(ICorProfilerCallback11 *self, IUnknown *runtime)
{
    (void)self;
    ICorProfilerInfo12 *info = subject_query(runtime, &IID_ICorProfilerInfo2);
    return info->vtbl->SetEventMask(info, COR_PRF_MONITOR_EXCEPTIONS);
}

static HRESULT on_exception(ICorProfilerCallback11 *self, ObjectID thrown)
{
    (void)self, (void)thrown;
    meet_every_shortage();
    return S_OK;
}

void subject_define(subject_definition *subject, const GUID *clsid)
{
    (void)clsid;
    subject->callbacks.Initialize = initialize;
    subject->callbacks.ExceptionThrown = on_exception;
}
