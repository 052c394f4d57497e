/* A subject that earns a finding about each emitted method. At the app's first exception it writes
 * what no report may take for anything but text, and crashes. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "minimal/subject.h"

static ICorProfilerInfo3 *info;

static HRESULT compilation_started(ICorProfilerCallback11 *self, FunctionID function, BOOL is_safe)
{
    (void)self, (void)is_safe;
    ModuleID module = 0;
    uint32_t flags = 0;
    CC_CALL(info, GetFunctionInfo, function, NULL, &module, NULL);
    CC_CALL(info, GetModuleInfo2, module, NULL, 0, NULL, NULL, NULL, &flags);
    if (flags & COR_PRF_MODULE_DYNAMIC)
        CC_CALL(info, DoStackSnapshot, 0, NULL, 0, NULL, NULL, 0);
    return S_OK;
}

static HRESULT exception_thrown(ICorProfilerCallback11 *self, ObjectID exception)
{
    (void)self, (void)exception;
    dprintf(STDERR_FILENO, "%0100000d\n", 0);
    dprintf(STDERR_FILENO,
            "output<img src=x onerror=\"f()\">&amp;]]></pre>\x1b[2J\a\r\xc2\x9b"
            "\xe2\x80%c\xef\xbf\xbe\xff%c\nerror: forged\n",
            0xae, 0);
    abort();
}

static HRESULT initialize(ICorProfilerCallback11 *self, IUnknown *runtime)
{
    (void)self;
    info = subject_query(runtime, &IID_ICorProfilerInfo3);
    return CC_CALL(info, SetEventMask,
                   COR_PRF_MONITOR_EXCEPTIONS | COR_PRF_MONITOR_JIT_COMPILATION |
                       COR_PRF_ENABLE_STACK_SNAPSHOT);
}

void subject_define(subject_definition *subject, const GUID *clsid)
{
    (void)clsid;
    subject->callbacks.Initialize = initialize;
    subject->callbacks.JITCompilationStarted = compilation_started;
    subject->callbacks.ExceptionThrown = exception_thrown;
}
