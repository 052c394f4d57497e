#include "os/plain_resources.h"

#include <io.h>

#include "os/windows/system.h"

cc_file cc_plain_open_own_thread(void)
{
    HANDLE thread = OpenThread(THREAD_QUERY_LIMITED_INFORMATION, false, GetCurrentThreadId());
    return thread ? (cc_file)(intptr_t)thread : CC_NO_FILE;
}

cc_file cc_plain_open_null_device(void)
{
    return (cc_file)(intptr_t)CreateFileW(L"NUL", GENERIC_WRITE, 0, NULL, OPEN_EXISTING, 0, NULL);
}

cc_file cc_plain_duplicate(cc_file file)
{
    HANDLE own = GetCurrentProcess(), copy = INVALID_HANDLE_VALUE;
    DuplicateHandle(own, (HANDLE)(intptr_t)file, own, &copy, 0, false, DUPLICATE_SAME_ACCESS);
    return (cc_file)(intptr_t)copy;
}

FILE *cc_plain_stream(cc_file file)
{
    return _fdopen(_open_osfhandle(file, 0), "w");
}

void cc_plain_close(cc_file file)
{
    CloseHandle((HANDLE)(intptr_t)file);
}

static void NTAPI do_nothing(TP_CALLBACK_INSTANCE *call, void *context, TP_TIMER *timer)
{
    (void)call, (void)context, (void)timer;
}

bool cc_plain_timer_create(void **timer)
{
    *timer = CreateThreadpoolTimer(do_nothing, NULL, NULL);
    return *timer;
}

void cc_plain_timer_stop(void *timer)
{
    SetThreadpoolTimer(timer, NULL, 0, 0);
}

void cc_plain_timer_delete(void *timer)
{
    CloseThreadpoolTimer(timer);
}

void *cc_plain_reserve(size_t size)
{
    return VirtualAlloc(NULL, size, MEM_RESERVE, PAGE_READWRITE);
}

void cc_plain_release_start(void *start, size_t size)
{
    VirtualFree(start, size, MEM_DECOMMIT);
}

void cc_plain_release(void *start, size_t size)
{
    (void)size;
    VirtualFree(start, 0, MEM_RELEASE);
}
