/* Gives Windows functions to call, and then has the runtime unload it. With TIDIES set, its DllMain
 * takes them back. */
#include <windows.h>

enum {
    HOUR = 60 * 60 * 1000
};

static LPTOP_LEVEL_EXCEPTION_FILTER earlier_filter;
static void *continue_handler;
static HANDLE timer, queue;

static LONG WINAPI filter(EXCEPTION_POINTERS *exception)
{
    return EXCEPTION_CONTINUE_SEARCH;
}

static LONG WINAPI on_continue(EXCEPTION_POINTERS *exception)
{
    return EXCEPTION_CONTINUE_SEARCH;
}

static BOOL WINAPI on_console(DWORD event)
{
    return FALSE;
}

static void WINAPI on_common_queue(void *context, BOOLEAN is_due)
{
}

static void WINAPI on_own_queue(void *context, BOOLEAN is_due)
{
}

static void WINAPI parked(void *context, BOOLEAN is_due)
{
}

__declspec(dllexport) HRESULT DllGetClassObject(REFCLSID clsid, REFIID iid, void **object)
{
    HANDLE other;
    earlier_filter = SetUnhandledExceptionFilter(filter);
    continue_handler = AddVectoredContinueHandler(FALSE, on_continue);
    SetConsoleCtrlHandler(on_console, TRUE);
    CreateTimerQueueTimer(&timer, NULL, on_common_queue, NULL, HOUR, 0, 0);
    queue = CreateTimerQueue();
    CreateTimerQueueTimer(&other, queue, on_own_queue, NULL, HOUR, HOUR, 0);
    CreateTimerQueueTimer(&other, NULL, parked, NULL, HOUR, HOUR, 0);
    ChangeTimerQueueTimer(NULL, other, INFINITE, 0);
    return E_FAIL;
}

BOOL WINAPI DllMain(HINSTANCE library, DWORD reason, void *reserved)
{
    if (reason == DLL_PROCESS_DETACH && GetEnvironmentVariableW(L"TIDIES", NULL, 0)) {
        SetUnhandledExceptionFilter(earlier_filter);
        RemoveVectoredContinueHandler(continue_handler);
        SetConsoleCtrlHandler(on_console, FALSE);
        DeleteTimerQueueTimer(NULL, timer, NULL);
        DeleteTimerQueueEx(queue, NULL);
    }
    return TRUE;
}
