#include "os/monitor.h"

#include "os/windows/system.h"

void cc_monitor_wait(cc_monitor *monitor)
{
    SleepConditionVariableSRW((CONDITION_VARIABLE *)&monitor->changed, (SRWLOCK *)&monitor->lock,
                              INFINITE, 0);
}

void cc_monitor_wake_all(cc_monitor *monitor)
{
    WakeAllConditionVariable((CONDITION_VARIABLE *)&monitor->changed);
}

static DWORD WINAPI begin(void *run)
{
    ((void *(*)(void *))(uintptr_t)run)(NULL);
    return 0;
}

bool cc_own_thread_start(cc_own_thread *thread, const char *name, void *(*run)(void *))
{
    typedef HRESULT WINAPI namer(HANDLE thread, const wchar_t *name);
    *thread = CreateThread(NULL, 0, begin, (void *)(uintptr_t)run, 0, NULL);
    cc_buffer room = {0};
    const wchar_t *wide_name = cc_wide(&room, name);
    namer *set_name = (namer *)cc_function_of(L"kernelbase.dll", "SetThreadDescription");
    if (*thread && wide_name && set_name)
        set_name(*thread, wide_name);
    cc_buffer_free(&room);
    return *thread;
}

bool cc_own_thread_join(cc_own_thread thread, unsigned seconds)
{
    return WaitForSingleObject(thread, seconds * 1000) == WAIT_OBJECT_0 && CloseHandle(thread);
}

bool cc_call_on_new_thread(void *(*work)(void *), void *argument)
{
    HANDLE thread =
        CreateThread(NULL, 0, (LPTHREAD_START_ROUTINE)(uintptr_t)work, argument, 0, NULL);
    return thread && WaitForSingleObject(thread, INFINITE) == WAIT_OBJECT_0 && CloseHandle(thread);
}
