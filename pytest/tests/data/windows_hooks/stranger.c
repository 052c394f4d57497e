/* A profiler for Microsoft's ABI, with no C runtime. STRANGER_HOOK names its hook, an export of
 * stranger.asm, or is "library". STRANGER_WORK says what else the hook does at its first call. */
#include <corcheck_hooks.h>

#include "minimal/subject.h"

enum {
    DEEPEST = 64,
    STANDARD_OUTPUT = -11,
    OURS = 0x20001234
};

uint32_t GetEnvironmentVariableA(const char *name, char *value, uint32_t room);
void *GetProcAddress(void *module, const char *name);
void *GetStdHandle(int which);
int WriteFile(void *file, const void *bytes, uint32_t size, uint32_t *written, void *overlapped);
void RaiseException(uint32_t code, uint32_t flags, uint32_t count, const uintptr_t *arguments);
uint16_t RtlCaptureStackBackTrace(uint32_t skip, uint32_t room, void **frames, uint32_t *hash);
void *TlsGetValue(uint32_t index);

extern char __ImageBase;

static char work[16];
static void *threads_start;

static void *outermost_frame(void)
{
    void *frames[DEEPEST];
    uint16_t count = RtlCaptureStackBackTrace(0, DEEPEST, frames, NULL);
    return count ? frames[count - 1] : NULL;
}

static void say(const char *line)
{
    uint32_t written;
    WriteFile(GetStdHandle(STANDARD_OUTPUT), line, (uint32_t)strlen(line), &written, NULL);
}

void Work(uintptr_t client)
{
    static bool is_done;
    bool is_first = !is_done;
    is_done = true;
    if (is_first && strcmp(work, "walk") == 0)
        say(outermost_frame() == threads_start ? "the walk was whole\n" : "the walk went astray\n");
    if (is_first && strcmp(work, "raise") == 0)
        RaiseException(OURS, 0, 0, NULL);
    if (strcmp(work, "tls") == 0)
        TlsGetValue(0);
    __asm__ volatile("pcmpeqd %%xmm0, %%xmm0; not %%rax" : : : "xmm0", "rax");
}

static HRESULT initialize(ICorProfilerCallback11 *self, IUnknown *runtime)
{
    char name[32] = "";
    GetEnvironmentVariableA("STRANGER_HOOK", name, sizeof name);
    GetEnvironmentVariableA("STRANGER_WORK", work, sizeof work);
    threads_start = outermost_frame();

    DirectHook *own = GetProcAddress(&__ImageBase, name);
    corcheck_hooks hooks = {own, own, own};
    if (strcmp(name, "library") == 0 && corcheck_hooks_register(Work, Work, Work, &hooks) != 0)
        return E_FAIL;
    ICorProfilerInfo3 *info = subject_query(runtime, &IID_ICorProfilerInfo3);
    if (!hooks.enter || !info || FAILED(CC_CALL(info, SetEventMask, COR_PRF_MONITOR_ENTERLEAVE)))
        return E_FAIL;
    return CC_CALL(info, SetEnterLeaveFunctionHooks3, hooks.enter, hooks.leave, hooks.tailcall);
}

void subject_define(subject_definition *subject, const GUID *clsid)
{
    subject->callbacks.Initialize = initialize;
}
